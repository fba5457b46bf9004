void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  if (a > 0) {
    __VERIFIER_assert(((long)1 - a) <= 0); //sherlock
  }
}
