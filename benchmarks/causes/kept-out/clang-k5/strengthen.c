void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m;
  unsigned char n;
};
int main(void) {
  int a = __VERIFIER_nondet_int();
  struct S b = {a, a};
  __VERIFIER_assert(b.m == b.n); //sherlock
}
