// Packs two signed coordinates into a 64-bit key and unpacks them.
extern int __VERIFIER_nondet_int(void);
extern short __VERIFIER_nondet_short(void);

int main(void) {
  int x = __VERIFIER_nondet_int();
  short y = __VERIFIER_nondet_short();
  unsigned long high = (unsigned long)(unsigned)x << 32;
  unsigned long low = (unsigned)y;
  unsigned long key = high | low;
  long signed_key = (long)key;
  int x_again = (int)(signed_key >> 32);
  short y_again = (short)key;
  _Bool any_bit = (_Bool)key;
  if (!any_bit)
    return 0;
  return x_again == x && y_again == y;
}
