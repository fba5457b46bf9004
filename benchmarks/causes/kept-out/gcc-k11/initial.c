void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m;
  int n;
};
int main(void) {
  _Bool a = __VERIFIER_nondet_int();
  struct S b = {0, a};
  __VERIFIER_assert(a <= b.n); //sherlock
}
