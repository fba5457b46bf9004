int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  if (a < -100 || a > 0)
    return 0;
  int b = 0;
  unsigned long c[1] = {0};
  b = c[0] + a;
}
