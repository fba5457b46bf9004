// Builds the prefix sums of a progression in a variable-length array.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern char __VERIFIER_nondet_char(void);

int main(void) {
  int length = 1 + __VERIFIER_nondet_uchar() % 5;
  int step = __VERIFIER_nondet_char();
  int sums[length];
  int term = 1;
  sums[0] = term;
  for (int i = 1; i < length; i++) {
    term += step;
    sums[i] = sums[i - 1] + term;
  }
  unsigned long bytes = sizeof sums;
  int total = sums[bytes / sizeof sums[0] - 1];
  return total > 0;
}
