// Sorts four readings by insertion and takes their range.
extern short __VERIFIER_nondet_short(void);

int main(void) {
  short readings[4] = {12, 0, -7, 0};
  readings[1] = __VERIFIER_nondet_short();
  readings[3] = __VERIFIER_nondet_short();
  for (int i = 1; i < 4; i++) {
    short key = readings[i];
    int j = i;
    while (j > 0 && readings[j - 1] > key) {
      readings[j] = readings[j - 1];
      j--;
    }
    readings[j] = key;
  }
  int range = readings[3] - readings[0];
  return range > 19;
}
