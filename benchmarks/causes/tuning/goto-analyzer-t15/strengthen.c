void __VERIFIER_assert(int);
struct S {
  int m;
};
int main(void) {
  struct S a = {0};
  while (1) {
    __VERIFIER_assert(a.m < 1); //sherlock
    (&a)->m = 1;
  }
}
