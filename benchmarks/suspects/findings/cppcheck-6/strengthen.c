void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b = a < 0 ? a : 0;
  __VERIFIER_assert(b != a); //sherlock
}
