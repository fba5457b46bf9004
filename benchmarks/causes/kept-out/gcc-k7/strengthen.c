void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  __VERIFIER_assert(((a & 0x33333333u) + ((a >> 1) & 0x33333333u)) > (a & 0x33333333u)); //sherlock
}
