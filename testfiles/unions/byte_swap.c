// Reverses the bytes of a word through a union.
extern unsigned int __VERIFIER_nondet_uint(void);

union word {
  unsigned value;
  unsigned short halves[2];
  unsigned char bytes[4];
};

int main(void) {
  union word original, swapped;
  original.value = __VERIFIER_nondet_uint();
  for (int i = 0; i < 4; i++)
    swapped.bytes[i] = original.bytes[3 - i];
  unsigned short folded = swapped.halves[0] ^ swapped.halves[1];
  int symmetric = swapped.value == original.value;
  return symmetric || folded == 0;
}
