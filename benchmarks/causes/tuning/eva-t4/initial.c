void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
struct S {
  unsigned m : 1;
};
int main(void) {
  struct S a = {0};
  unsigned b = __VERIFIER_nondet_int();
  a.m = b;
  if (a.m != 0) {

  }
}
