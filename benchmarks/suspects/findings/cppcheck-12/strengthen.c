void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b = 3;
  a != 0 ? : ++b;
  __VERIFIER_assert(b >= 4); //sherlock
}
