void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m;
  int n;
};
int main(void) {
  int a = __VERIFIER_nondet_int();
  __VERIFIER_assume(a >= 0); //sherlock
  struct S b = {__VERIFIER_nondet_int(), 0};
  __VERIFIER_assert(((b.m & 0) - a) != 0); //sherlock
}
