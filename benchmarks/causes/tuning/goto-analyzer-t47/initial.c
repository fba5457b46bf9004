int __VERIFIER_nondet_int(void);
int f(int a);
int main(void) {
  f(__VERIFIER_nondet_int());
}
int f(int a) {
  if (a <= 0)
    return 0;
  f(a - 1);
  return 0;
}
