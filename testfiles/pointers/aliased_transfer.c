// Transfers money between two accounts that may be the same one.
extern unsigned short __VERIFIER_nondet_ushort(void);
extern _Bool __VERIFIER_nondet_bool(void);

static int transfer(int *from, int *to, int amount) {
  if (*from < amount)
    return 0;
  *from -= amount;
  *to += amount;
  return *from;
}

int main(void) {
  int checking = 500, savings = 2000;
  int amount = __VERIFIER_nondet_ushort();
  _Bool to_self = __VERIFIER_nondet_bool();
  int *target = to_self ? &checking : &savings;
  int remaining = transfer(&checking, target, amount);
  int total = checking + savings;
  return remaining < total;
}
