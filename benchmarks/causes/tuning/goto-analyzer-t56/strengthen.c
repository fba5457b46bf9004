void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main (void) {
  int a = __VERIFIER_nondet_int();
  int b = 0;
  __VERIFIER_assert((a - b) <= 0); //sherlock
}
