void __ikos_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x > 5 && x < 9) {
    __ikos_assert(!!(x + 1 > 3));
    __ikos_assert(!!(x != 7));
    if (x == 2) {
      __ikos_assert(!!(0));
    }
  }
  return 0;
}
