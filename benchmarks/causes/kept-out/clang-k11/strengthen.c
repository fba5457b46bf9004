void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int main(void) {
  int a = 0;
  __VERIFIER_assume(!(a > -1000.0 && 1) <= 0); //sherlock
  __VERIFIER_assert(0); //sherlock
}
