// Redirects a pointer to the largest of three scores and halves it.
extern int __VERIFIER_nondet_int(void);

static void keep_larger(int **best, int *candidate) {
  if (*candidate > **best)
    *best = candidate;
}

int main(void) {
  int first = __VERIFIER_nondet_int();
  int second = __VERIFIER_nondet_int();
  int baseline = 10;
  int *best = &baseline;
  int **handle = &best;
  keep_larger(handle, &first);
  keep_larger(handle, &second);
  int peak = *best;
  **handle /= 2;
  return peak > baseline;
}
