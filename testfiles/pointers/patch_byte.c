// Overwrites one byte of a word and folds its bytes together.
extern unsigned int __VERIFIER_nondet_uint(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

static unsigned char fold_bytes(const void *object, unsigned long size) {
  const unsigned char *byte = object;
  unsigned char folded = 0;
  while (size--)
    folded ^= *byte++;
  return folded;
}

int main(void) {
  unsigned word = __VERIFIER_nondet_uint();
  unsigned position = __VERIFIER_nondet_uchar() % sizeof word;
  unsigned original = word;
  unsigned char *bytes = (unsigned char *)&word;
  bytes[position] = 0x80;
  unsigned char folded = fold_bytes(&word, sizeof word);
  unsigned changed = word ^ original;
  return changed ? folded : 0;
}
