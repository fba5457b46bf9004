// Measures the error of storing a counter in a float.
extern int __VERIFIER_nondet_int(void);

int main(void) {
  int counter = __VERIFIER_nondet_int();
  float single = (float)counter;
  double exact = counter;
  long restored = (long)single;
  long error = restored - counter;
  int rounded_up = single > exact;
  if (error == 0)
    return 0;
  return rounded_up ? 1 : 2;
}
