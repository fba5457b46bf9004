void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
void *malloc(unsigned long);
int main(void) {
  int *p = malloc(8);
  if (p == 0)
    return 0;
  p[0] = __VERIFIER_nondet_int();
  int *q = malloc(12);
  if (q == 0)
    return 0;
  q[0] = p[0];
  __VERIFIER_assert(((long)*q - *p) >= 0); //sherlock
}
