void __VERIFIER_assert(int);
int main(void) {
  int a = 0;
  __VERIFIER_assert(a > 2.0 || 0); //sherlock
}
