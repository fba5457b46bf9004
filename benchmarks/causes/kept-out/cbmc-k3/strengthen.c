void __VERIFIER_assert(int);
void __VERIFIER_assume(int); //pinned
static int __sherlock_pin_0(int value) { int only = -1; __VERIFIER_assume(value >= only); __VERIFIER_assume(value <= only); return value; } //pinned
int __VERIFIER_nondet_int(void);
enum S { A = -3, B, C = 0 };
int main(void) {
  enum S a = __sherlock_pin_0(__VERIFIER_nondet_int());
  __VERIFIER_assert(a == -1.0); //sherlock
}
