// Decodes two hexadecimal characters into a byte.
extern char __VERIFIER_nondet_char(void);

static signed char digit_value(char c) {
  if (c >= '0' && c <= '9')
    return c - '0';
  c |= 0x20;
  if (c >= 'a' && c <= 'f')
    return c - 'a' + 10;
  return -1;
}

int main(void) {
  char first = __VERIFIER_nondet_char();
  char second = __VERIFIER_nondet_char();
  signed char high = digit_value(first);
  signed char low = digit_value(second);
  if ((high | low) < 0)
    return 0;
  unsigned char byte = high;
  byte <<= 4;
  byte |= low;
  return byte;
}
