// Counts the unordered rolls of two small dice that reach a target.
extern unsigned char __VERIFIER_nondet_uchar(void);

int rolls;

int main(void) {
  int sides = 1 + __VERIFIER_nondet_uchar() % 4;
  int target = __VERIFIER_nondet_uchar() % 10;
  int wins = 0;
  for (int first = 1; first <= sides; first++)
    for (int second = first; second > 0; second--) {
      rolls++;
      if (first + second >= target)
        wins++;
    }
  int losses = rolls - wins;
  return wins > losses;
}
