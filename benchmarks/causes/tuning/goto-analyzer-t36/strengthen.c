void __VERIFIER_assert(int);
int main(void) {
  int a[1] = {0};
  __VERIFIER_assert((a[0]) && a[0] == 0); //sherlock
}
