void __VERIFIER_assert(int);
union S {
  float m;
  int n;
};
int main(void) {
  union S a = {0};
  a.m = 1;
  __VERIFIER_assert(!(a.n != 1)); //sherlock
}
