void __VERIFIER_assert(int);
int main(void) {
  int a = 0;
  __VERIFIER_assert(0 >= (a > -1000.0 && 1)); //sherlock
}
