// Sums the octal digits of a file mode recursively, tracking the depth reached.
extern unsigned short __VERIFIER_nondet_ushort(void);

static int depth, deepest;

static int digit_sum(unsigned mode) {
  if (++depth > deepest)
    deepest = depth;
  int sum = mode & 7;
  if (mode >= 8)
    sum += digit_sum(mode >> 3);
  depth--;
  return sum;
}

int main(void) {
  unsigned mode = __VERIFIER_nondet_ushort() & 07777;
  int sum = digit_sum(mode);
  int all_set = sum == 7 * deepest;
  return all_set + depth;
}
