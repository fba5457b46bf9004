// Adds three samples, saturating at the limits of int.
extern int __VERIFIER_nondet_int(void);

static int saturating_add(int a, int b) {
  if (b > 0 && a > 2147483647 - b)
    return 2147483647;
  if (b < 0 && a < -2147483647 - 1 - b)
    return -2147483647 - 1;
  return a + b;
}

int main(void) {
  int left = __VERIFIER_nondet_int();
  int right = __VERIFIER_nondet_int();
  int mixed = saturating_add(left, right);
  int boosted = saturating_add(mixed, 1000);
  return boosted == mixed;
}
