void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  unsigned char a[1] = {0};
  int b = __VERIFIER_nondet_int();
  unsigned char *p = a + b;
  signed char *q = (signed char *)p;

}
