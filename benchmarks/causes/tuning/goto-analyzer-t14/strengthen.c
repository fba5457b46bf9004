void __VERIFIER_assert(int);
union S {
  int m;
};
int main(void) {
  union S a = {0};
  __VERIFIER_assert(a.m <= 0); //sherlock
}
