void __VERIFIER_assert(int);
int main(void) {
  float a = 0;
  if (!(a > 0.0f)) {
    __VERIFIER_assert(a != 128.0f); //sherlock
  }
}
