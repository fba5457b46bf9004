// Works out an invoice in cents with discount, shipping and tax.
extern unsigned short __VERIFIER_nondet_ushort(void);
extern _Bool __VERIFIER_nondet_bool(void);

int main(void) {
  int total = __VERIFIER_nondet_ushort();
  _Bool member = __VERIFIER_nondet_bool();
  total &= 0xfff;
  total *= 3;
  if (member)
    total -= total >> 3;
  if (total < 5000)
    total += 495;
  int tax = total;
  tax /= 5;
  total += tax;
  int cents = total;
  cents %= 100;
  return cents;
}
