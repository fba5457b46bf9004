void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
enum S { A = 1, B, C = 0 };
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b = 1;
  int c = a != 0 ? 1 : B;
  __VERIFIER_assert((c + 1) >= 2u); //sherlock
}
