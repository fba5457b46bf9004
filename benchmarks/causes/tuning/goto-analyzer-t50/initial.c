void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
struct S {
  int m;
  int n;
};
int main(void) {
  int a = __VERIFIER_nondet_int();

  struct S b = {__VERIFIER_nondet_int(), 0};

}
