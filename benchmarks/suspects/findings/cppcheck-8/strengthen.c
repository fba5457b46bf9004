void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  __VERIFIER_assume((a < 0 || a > 20) >= 1); //sherlock
  __VERIFIER_assert(!(a < 0 || a > 20)); //sherlock
}
