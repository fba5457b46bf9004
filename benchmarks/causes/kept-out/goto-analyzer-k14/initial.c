int __VERIFIER_nondet_int(void);
int main(void) {
  int a = 0;
  a = a ^ __VERIFIER_nondet_int();
}
