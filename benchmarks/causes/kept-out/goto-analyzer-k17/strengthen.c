void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  float a = __VERIFIER_nondet_int();
  __VERIFIER_assert((a - 0) > 0); //sherlock
}
