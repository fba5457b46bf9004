void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int main(void) {
  int a = 0;
  while (1) {
    __VERIFIER_assume((0 - a) > -129); //sherlock
    __VERIFIER_assert((1 - a) <= 0); //sherlock
    a = 1;
  }
}
