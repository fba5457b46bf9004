// Pays an amount in coins of 3 and 5, jumping out of nested loops.
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  int amount = __VERIFIER_nondet_uchar() % 20;
  int fives, threes = 0;
  int coins = -1;
  for (fives = 2; fives >= 0; fives--) {
    for (threes = 0; threes < 3; threes++) {
      int paid = 5 * fives + 3 * threes;
      if (paid == amount)
        goto found;
      if (paid > amount)
        break;
    }
  }
  goto finish;
found:
  coins = fives + threes;
finish:
  return coins;
}
