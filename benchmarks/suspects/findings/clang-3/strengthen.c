void __VERIFIER_assert(int);
int main(void) {
  int a = 0;
  __VERIFIER_assert(!(a > -1e9 && 1)); //sherlock
}
