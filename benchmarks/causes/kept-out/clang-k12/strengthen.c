void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int main(void) {
  double a = 0;
  __VERIFIER_assume(a < 1 && 1); //sherlock
  __VERIFIER_assert(0); //sherlock
}
