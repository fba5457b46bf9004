// Tells whether a wrapping 16-bit sequence number lies in a window.
extern unsigned short __VERIFIER_nondet_ushort(void);

static short sequence_delta(unsigned short a, unsigned short b) {
  return (short)(a - b);
}

int main(void) {
  unsigned short expected = __VERIFIER_nondet_ushort();
  unsigned short received = __VERIFIER_nondet_ushort();
  short delta = sequence_delta(received, expected);
  if (delta < 0)
    return 1;
  if (delta >= 64)
    return 2;
  expected += delta + 1;
  return expected == 0;
}
