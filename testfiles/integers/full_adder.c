// Adds two bits and a carry with _Bool logic and latches any activity.
extern _Bool __VERIFIER_nondet_bool(void);
extern int __VERIFIER_nondet_int(void);

int main(void) {
  _Bool a = __VERIFIER_nondet_bool();
  _Bool b = __VERIFIER_nondet_bool();
  int level = __VERIFIER_nondet_int();
  _Bool carry_in = level & 0x300;
  _Bool sum = a ^ b ^ carry_in;
  _Bool carry_out = (a && b) || (carry_in && a != b);
  _Bool active = sum;
  active += carry_out;
  _Bool idle = active;
  idle ^= 1;
  int value = 2 * carry_out + sum;
  return idle ? -1 : value;
}
