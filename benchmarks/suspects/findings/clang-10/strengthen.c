void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m;
  int n;
  int k;
};
struct S a[3] = {{'a', 1, 0}, 0, 0};
int main(void) {
  int b = __VERIFIER_nondet_int();
  a[b].n = 0;
  __VERIFIER_assert(a[0].n != 0); //sherlock
}
