// Reduces a small fraction with Euclid's algorithm.
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  int numerator = __VERIFIER_nondet_uchar() % 32;
  int denominator = 1 + __VERIFIER_nondet_uchar() % 16;
  int a = numerator, b = denominator;
  while (b != 0) {
    int remainder = a % b;
    a = b;
    b = remainder;
  }
  numerator /= a;
  denominator /= a;
  return numerator > denominator;
}
