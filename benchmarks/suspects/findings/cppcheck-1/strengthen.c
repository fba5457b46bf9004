void __VERIFIER_assert(int);
unsigned char __VERIFIER_nondet_uchar(void);
int main(void) {
  int a = __VERIFIER_nondet_uchar();
  __VERIFIER_assert(~a > 0); //sherlock
}
