void __VERIFIER_assert(int);
int main(void) {
  int a[1][3] = {0};
  int *p = &a[0][0];
  __VERIFIER_assert(*p != 0); //sherlock
}
