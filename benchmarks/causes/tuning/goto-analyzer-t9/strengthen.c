void __VERIFIER_assert(int);
int main(void) {
  int a = -1;
  if (a > 10u) {
    __VERIFIER_assert(a >= 0); //sherlock
  }
}
