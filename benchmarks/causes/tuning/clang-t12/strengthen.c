void __VERIFIER_assert(int);
char __VERIFIER_nondet_char(void);
int main(void) {
  int a = __VERIFIER_nondet_char();
  __VERIFIER_assert(a != 4294967169u); //sherlock
}
