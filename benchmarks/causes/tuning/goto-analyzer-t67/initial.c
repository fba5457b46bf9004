int __VERIFIER_nondet_int(void);
int main(void) {
  int a = 0;
  float b = __VERIFIER_nondet_int();
  if (b > 0)
    return 0;
  if (b == b)
    a = 0;
}
