void __VERIFIER_assert(int);
signed char __VERIFIER_nondet_char(void);
int main(void) {
  unsigned short a = 0 - __VERIFIER_nondet_char();
  __VERIFIER_assert(a != 65437); //sherlock
}
