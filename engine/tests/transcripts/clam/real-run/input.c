__declspec(noalias) __attribute__((nomerge)) void __CRAB_assert(int);
__declspec(noalias) void __CRAB_assume(int);
__declspec(noalias) int __sherlock_guard(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x > 5 && x < 9) {
    if (__sherlock_guard(1)) { if (!(x + 1 > 3)) __CRAB_assert(0); __CRAB_assume(0); }
    if (__sherlock_guard(2)) { if (!(x != 7)) __CRAB_assert(0); __CRAB_assume(0); }
    if (x == 2) {
      if (__sherlock_guard(3)) { if (!(0)) __CRAB_assert(0); __CRAB_assume(0); }
    }
  }
  return 0;
}
