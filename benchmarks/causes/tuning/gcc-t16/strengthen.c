void __VERIFIER_assert(int);
unsigned __VERIFIER_nondet_uint(void);
int main(void) {
  unsigned a = __VERIFIER_nondet_uint();
  if (a > 1) {
    __VERIFIER_assert((int)a >= 0); //sherlock
  }
}
