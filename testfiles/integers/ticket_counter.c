// Hands out wrapping ticket numbers from a static counter.
extern unsigned char __VERIFIER_nondet_uchar(void);

unsigned short issued;

static unsigned char next_ticket(unsigned char skip) {
  static unsigned char counter = 250;
  counter += skip;
  ++issued;
  return counter++;
}

int main(void) {
  unsigned char skip = __VERIFIER_nondet_uchar();
  unsigned char first = next_ticket(0);
  unsigned char second = next_ticket(skip % 16);
  unsigned char third = next_ticket(1);
  int wrapped = second < first || third < second;
  if (wrapped)
    issued--;
  return issued;
}
