void __VERIFIER_assert(int);
short __VERIFIER_nondet_short(void);
struct S {
  int m;
  int n;
};
struct T {
  int m;
  int n;
};
int main(void) {
  int a = __VERIFIER_nondet_short();
  if (a > 0)
    return 0;
  struct S b = { 0, a};
  struct T c = {b.n, 0};
  __VERIFIER_assert(c.m < 255u); //sherlock
}
