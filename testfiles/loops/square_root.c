// Finds the integer square root of a byte by bisection.
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  int square = __VERIFIER_nondet_uchar();
  int low = 0, high = 16;
  while (high - low > 1) {
    int middle = low + (high - low) / 2;
    if (middle * middle <= square)
      low = middle;
    else
      high = middle;
  }
  int excess = square - low * low;
  return excess == 0;
}
