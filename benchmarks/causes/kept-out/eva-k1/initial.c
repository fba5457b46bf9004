void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
struct S {
  unsigned m : 1;
};
int main(void) {
  unsigned a = __VERIFIER_nondet_int();
  __VERIFIER_assume(a >= 2147483647); //sherlock
  struct S S = {0};
  S.m = a;

}
