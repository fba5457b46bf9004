void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  unsigned long a = __VERIFIER_nondet_int();
  if (a > 0) {

  }
}
