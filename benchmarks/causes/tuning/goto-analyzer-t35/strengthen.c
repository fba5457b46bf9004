void __VERIFIER_assert(int);
int main(void) {
  int a = 32778;
  __VERIFIER_assert((signed char)a > 10); //sherlock
}
