__attribute__((noreturn)) void __sherlock_stop(void);
int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x > 5 && x < 9) {
    { int __sherlock_holds = !!(x + 1 > 3); (void)(__sherlock_holds ? 1 : 2); }
    { int __sherlock_holds = !!(x != 7); (void)(__sherlock_holds ? 1 : 2); }
    if (x == 2) {
      { int __sherlock_holds = !!(0); (void)(__sherlock_holds ? 1 : 2); }
    }
  }
  return 0;
}
