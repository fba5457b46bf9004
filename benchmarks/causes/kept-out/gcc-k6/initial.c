void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  unsigned short a = __VERIFIER_nondet_int();
  __VERIFIER_assume(1 < a); //sherlock

}
