void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b[1] = {0};
  int *p = b + a;
  __VERIFIER_assert(p != 0); //sherlock
}
