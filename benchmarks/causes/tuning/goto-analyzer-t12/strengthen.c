void __VERIFIER_assert(int);
int main(void) {
  int a[2][2] = {0};
  int *p = a[1];
  p[1] = 1;
  __VERIFIER_assert(a[1][1] < 1); //sherlock
}
