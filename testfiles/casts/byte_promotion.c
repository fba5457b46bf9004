// Averages and inverts two pixels, with and without truncation to a byte.
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  unsigned char left = __VERIFIER_nondet_uchar();
  unsigned char right = __VERIFIER_nondet_uchar();
  int sum = left + right;
  unsigned char wrapped = left + right;
  unsigned char average = sum / 2;
  int complement = ~left;
  unsigned char inverted = ~left;
  int difference = left - right;
  unsigned spread = difference;
  if (wrapped != sum || spread > 255u)
    return average;
  return complement == inverted;
}
