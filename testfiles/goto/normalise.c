// Shifts a mantissa left until its top bit is set, using a backward jump.
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  unsigned char mantissa = __VERIFIER_nondet_uchar();
  int exponent = 0;
  if (mantissa == 0)
    goto done;
  goto test;
shift:
  mantissa <<= 1;
  exponent--;
test:
  if (mantissa < 0x80)
    goto shift;
  mantissa &= 0x7f;
done:
  return mantissa + exponent;
}
