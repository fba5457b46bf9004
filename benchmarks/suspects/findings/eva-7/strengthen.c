void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
unsigned int __VERIFIER_nondet_uint(void);
struct S {
  unsigned m : 4;
};
int main(void) {
  unsigned a = __VERIFIER_nondet_uint();
  __VERIFIER_assume(a >= 4294843584); //sherlock
  struct S S = {0};
  S.m = a;
  __VERIFIER_assume(S.m != 0); //sherlock
  __VERIFIER_assert(0); //sherlock
}
