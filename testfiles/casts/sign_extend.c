// Sign-extends a 12-bit converter sample in two ways.
extern unsigned short __VERIFIER_nondet_ushort(void);

static int extend_by_xor(unsigned field) {
  return (int)(field ^ 0x800u) - 0x800;
}

int main(void) {
  unsigned short raw = __VERIFIER_nondet_ushort() & 0xfff;
  int sample = extend_by_xor(raw);
  short shifted = (short)(raw << 4);
  int again = shifted >> 4;
  long wide = sample;
  unsigned long pattern = (unsigned long)wide;
  int negative = (int)(pattern >> 63);
  return sample == again ? negative : 2;
}
