void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  unsigned char b = 127 + a;
  __VERIFIER_assert((127 + a) == b); //sherlock
}
