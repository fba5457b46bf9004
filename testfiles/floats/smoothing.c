// Smooths a step input with an exponential moving average.
extern char __VERIFIER_nondet_char(void);

static float average = 4.0f;

static void feed(float sample) {
  average += sample;
  average /= 2.0f;
}

int main(void) {
  char target = __VERIFIER_nondet_char();
  for (int step = 0; step < 3; step++)
    feed(target);
  float gap = average - target;
  if (gap < 0.0f)
    gap = -gap;
  int settled = gap < 1.0f;
  return settled;
}
