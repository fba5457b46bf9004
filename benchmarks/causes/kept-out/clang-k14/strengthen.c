void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
void *memmove(void *, const void *, unsigned long);
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b[1] = {0};
  memmove(b, &b[0], a);
  __VERIFIER_assert(a > 0); //sherlock
}
