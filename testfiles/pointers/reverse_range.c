// Reverses a prefix of an array with two converging pointers.
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  int values[6] = {3, 1, 4, 1, 5, 9};
  int count = 1 + __VERIFIER_nondet_uchar() % 6;
  int *left = values;
  int *right = values + count - 1;
  while (left < right) {
    int held = *left;
    *left++ = *right;
    *right-- = held;
  }
  long swaps = left - values;
  int *end = values + 6;
  int last = end[-1];
  return last + swaps;
}
