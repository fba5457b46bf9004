void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert((3.1608679e16f >= 1.0f) < 2 && (3.1608679e16f >= 1.0f) < 1); //sherlock
}
