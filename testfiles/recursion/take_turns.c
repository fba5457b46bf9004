// Scores a game in which two players take turns, by mutual recursion.
extern unsigned char __VERIFIER_nondet_uchar(void);

static int second_player(int stones, int lead);

static int first_player(int stones, int lead) {
  if (stones <= 0)
    return lead;
  return second_player(stones - 1, lead + stones);
}

static int second_player(int stones, int lead) {
  if (stones <= 0)
    return lead;
  return first_player(stones - 2, lead - stones);
}

int main(void) {
  int stones = __VERIFIER_nondet_uchar() % 7;
  int lead = first_player(stones, 0);
  return lead > 1;
}
