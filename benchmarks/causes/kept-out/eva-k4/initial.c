void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
struct S {
  unsigned m : 1;
};
int main(void) {
  struct S a = {0};
  unsigned b = __VERIFIER_nondet_int();
  __VERIFIER_assume(b >= 4294966741); //sherlock
  a.m = b;

}
