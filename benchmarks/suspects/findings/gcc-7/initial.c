void __VERIFIER_assert(int);
short __VERIFIER_nondet_short(void);
int main(void) {
  int a = __VERIFIER_nondet_short();

}
