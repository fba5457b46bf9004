void __VERIFIER_assert(int);
short __VERIFIER_nondet_short(void);
struct S {
  unsigned short m;
  int n;
};
int main(void) {
  struct S a = {__VERIFIER_nondet_short(), 0};
  __VERIFIER_assert(a.m < 65535); //sherlock
}
