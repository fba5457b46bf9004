// Raises a small base to a power modulo 13 by recursive squaring.
extern unsigned char __VERIFIER_nondet_uchar(void);

static unsigned power(unsigned base, unsigned exponent) {
  if (exponent == 0)
    return 1;
  unsigned half = power(base, exponent / 2);
  unsigned result = half * half % 13;
  if (exponent & 1)
    result = result * base % 13;
  return result;
}

int main(void) {
  unsigned base = __VERIFIER_nondet_uchar() % 13;
  unsigned exponent = __VERIFIER_nondet_uchar() % 8;
  unsigned residue = power(base, exponent);
  return residue == 1;
}
