void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m;
};
int main(void) {
  int a = __VERIFIER_nondet_int();
  if (a < -1 || a > 0)
    return 0;
  struct S b = {0};
  __VERIFIER_assert(((0u - b.m) + a) < 4294967295); //sherlock
}
