void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  unsigned long a = __VERIFIER_nondet_int();
  __VERIFIER_assume(a < 18446744020800175830UL); //sherlock
  switch (a) {
    case 0:
      break;
    case 2:
      __VERIFIER_assert(0); //sherlock
      ;
  }
}
