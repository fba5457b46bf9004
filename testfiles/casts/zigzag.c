// Maps a signed number to its zigzag code and back.
extern int __VERIFIER_nondet_int(void);

static unsigned encode(int value) {
  return ((unsigned)value << 1) ^ (unsigned)(value >> 31);
}

static int decode(unsigned code) {
  return (int)(code >> 1) ^ -(int)(code & 1);
}

int main(void) {
  int value = __VERIFIER_nondet_int();
  unsigned code = encode(value);
  unsigned char first_byte = (unsigned char)code;
  int truncated = decode(first_byte);
  int restored = decode(code);
  return truncated == restored;
}
