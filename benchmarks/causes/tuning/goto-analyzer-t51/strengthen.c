void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
double __VERIFIER_nondet_double(void);
int main(void) {
  double a = -__VERIFIER_nondet_double();
  double b = __builtin_inf();
  __VERIFIER_assume(a <= b); //sherlock
  __VERIFIER_assert(a >= -1.7976931348623157e308); //sherlock
}
