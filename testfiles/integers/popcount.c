// Counts the set bits of a word in parallel and isolates the lowest one.
extern unsigned int __VERIFIER_nondet_uint(void);

int main(void) {
  unsigned word = __VERIFIER_nondet_uint();
  unsigned pairs = word - ((word >> 1) & 0x55555555u);
  unsigned nibbles = (pairs & 0x33333333u) + ((pairs >> 2) & 0x33333333u);
  unsigned bytes = (nibbles + (nibbles >> 4)) & 0x0f0f0f0fu;
  bytes += bytes >> 8;
  bytes += bytes >> 16;
  int count = bytes & 0x3f;
  unsigned lowest = word & -word;
  if (count == 1)
    return lowest == word;
  return count & 1;
}
