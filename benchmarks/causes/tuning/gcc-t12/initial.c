void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
unsigned char __VERIFIER_nondet_uchar(void);
int main(void) {
  unsigned char a = __VERIFIER_nondet_int();
  int b = __VERIFIER_nondet_uchar();
  unsigned char c = a + b;

}
