void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m : 3;
};
int main(void) {
  struct S a = {0};
  int b = __VERIFIER_nondet_int();
  a.m = b;
  if (a.m == 1) {
    __VERIFIER_assert(b <= 1); //sherlock
  }
}
