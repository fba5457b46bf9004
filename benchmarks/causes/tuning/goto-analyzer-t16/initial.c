void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a[6] = {0};
  int b = __VERIFIER_nondet_int();
  int *p = a;
  int *q = a + b;
  if (q != 0) {
    *p++ = 0;
    *q-- = 0;
  }

}
