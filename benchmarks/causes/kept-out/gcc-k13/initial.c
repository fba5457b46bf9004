void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  __VERIFIER_assume((_Bool)((a & 0x33333333u) + ((a >> 2) & 0x33333333u)) == 1); //sherlock
  unsigned b = (a & 858993459) + ((a >> 2) & 0x33333333u);

}
