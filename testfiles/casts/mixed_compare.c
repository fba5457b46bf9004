// Checks a signed index against limits of several types.
extern int __VERIFIER_nondet_int(void);
extern unsigned int __VERIFIER_nondet_uint(void);

int main(void) {
  int index = __VERIFIER_nondet_int();
  unsigned size = __VERIFIER_nondet_uint();
  unsigned short short_size = size;
  int below_unsigned = index < size;
  int below_long = index < (long)size;
  int below_short = index < short_size;
  long chosen = below_short ? index : size;
  if (below_unsigned != below_long)
    return chosen > 0;
  return below_short;
}
