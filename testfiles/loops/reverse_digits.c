// Reverses the decimal digits of a number and tests for a palindrome.
extern unsigned short __VERIFIER_nondet_ushort(void);

int main(void) {
  unsigned short number = __VERIFIER_nondet_ushort();
  if (number > 9999)
    return 0;
  unsigned short rest = number;
  int reversed = 0;
  int digits = 0;
  do {
    reversed = reversed * 10 + rest % 10;
    digits++;
  } while (rest /= 10);
  return reversed == number ? digits : 0;
}
