void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  if (a > 10)
    return 0;
  int b = __VERIFIER_nondet_int();
  int c = __VERIFIER_nondet_int();
  if (0 <= b || a >= c) {
    __VERIFIER_assert(0); //sherlock
  }
}
