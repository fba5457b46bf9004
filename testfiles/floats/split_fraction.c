// Splits a bounded double into its floor and its fractional part.
extern double __VERIFIER_nondet_double(void);

int main(void) {
  double value = __VERIFIER_nondet_double();
  if (!(value > -1000.0 && value < 1000.0))
    return 0;
  int whole = (int)value;
  if (whole > value)
    whole--;
  double fraction = value - whole;
  float coarse = (float)fraction;
  _Bool has_fraction = fraction;
  if (coarse >= 0.5f)
    whole++;
  return has_fraction && whole == 0;
}
