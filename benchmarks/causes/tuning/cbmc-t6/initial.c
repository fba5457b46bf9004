void __VERIFIER_assert(int);
void __VERIFIER_assume(int); //pinned
static int __sherlock_pin_0(int value) { int only = 0; __VERIFIER_assume(value >= only); __VERIFIER_assume(value <= only); return value; } //pinned
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = 0;
  L:
  {
    int b = 0;
    if (a != 0)
      return 0;
    a = 1;
    if (__sherlock_pin_0(__VERIFIER_nondet_int()) != 0)
      goto L;

  }
}
