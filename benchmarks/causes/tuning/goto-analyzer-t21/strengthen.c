void __VERIFIER_assert(int);
int main(void) {
  double a = 0;
  float b = 0;
  if (a < 256.0) {
    __VERIFIER_assert(b <= 4.0f && b); //sherlock
  }
}
