int __VERIFIER_nondet_int(void);
int main(void) {
  int a = 0;
  double b = __VERIFIER_nondet_int();
  if (b > 0)
    a = b;
}
