void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m : 1;
};
int main(void) {
  struct S a = {0};
  int b = __VERIFIER_nondet_int();
  a.m = b;
  if (a.m != 0) { }
  __VERIFIER_assert(b != 2147483648u); //sherlock
}
