// Classifies a double as NaN, infinite, zero, subnormal or normal.
extern double __VERIFIER_nondet_double(void);

enum kind { NOT_A_NUMBER, INFINITE, ZERO, SUBNORMAL, NORMAL };

static enum kind classify(double value) {
  if (value != value)
    return NOT_A_NUMBER;
  double magnitude = value < 0.0 ? -value : value;
  if (magnitude > 1.7976931348623157e308)
    return INFINITE;
  if (magnitude == 0.0)
    return ZERO;
  return magnitude < 2.2250738585072014e-308 ? SUBNORMAL : NORMAL;
}

int main(void) {
  double value = __VERIFIER_nondet_double();
  enum kind before = classify(value);
  double doubled = value + value;
  enum kind after = classify(doubled);
  return before != after;
}
