void __VERIFIER_assert(int);
int main(void) {
  int a = 0;
  __VERIFIER_assert(((long)a - 1) <= 0); //sherlock
}
