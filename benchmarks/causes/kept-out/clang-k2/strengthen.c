void __VERIFIER_assert(int);
unsigned long __VERIFIER_nondet_ulong(void);
int main(void) {
  unsigned long a = __VERIFIER_nondet_ulong();
  int b = a & 1;
  __VERIFIER_assert(b < -1); //sherlock
}
