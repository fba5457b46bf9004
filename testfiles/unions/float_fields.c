// Reads the sign and exponent of a float and clears its sign bit.
extern short __VERIFIER_nondet_short(void);

union binary32 {
  float real;
  unsigned bits;
};

int main(void) {
  short sample = __VERIFIER_nondet_short();
  union binary32 number;
  number.real = sample;
  unsigned sign = number.bits >> 31;
  int exponent = (int)((number.bits >> 23) & 0xff) - 127;
  number.bits &= 0x7fffffffu;
  int magnitude = (int)number.real;
  if (magnitude == 0)
    return 0;
  return sign ? -exponent : exponent;
}
