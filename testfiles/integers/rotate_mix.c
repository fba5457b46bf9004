// Scrambles a word with a key-dependent rotation and undoes it.
extern unsigned int __VERIFIER_nondet_uint(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

static unsigned rotate_left(unsigned value, unsigned count) {
  count &= 31;
  return (value << count) | (value >> (-count & 31));
}

int main(void) {
  unsigned plain = __VERIFIER_nondet_uint();
  unsigned char key = __VERIFIER_nondet_uchar();
  unsigned cipher = rotate_left(plain, key);
  cipher ^= 0x9e3779b9u;
  unsigned restored = rotate_left(cipher ^ 0x9e3779b9u, 32u - key);
  return restored != plain;
}
