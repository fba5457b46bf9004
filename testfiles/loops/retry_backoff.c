// Adds up the waiting time of retries with exponential backoff.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern unsigned short __VERIFIER_nondet_ushort(void);

int main(void) {
  unsigned skipped = __VERIFIER_nondet_uchar();
  int budget = __VERIFIER_nondet_ushort();
  int waited = 0;
  int attempt, delay;
  for (attempt = 0, delay = 10; attempt < 6; attempt++, delay *= 2) {
    if (skipped & (1u << attempt))
      continue;
    if (waited + delay > budget)
      break;
    waited += delay;
  }
  int exhausted = attempt == 6;
  return exhausted ? waited : -1;
}
