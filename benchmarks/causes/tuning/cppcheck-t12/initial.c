void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  unsigned a = __VERIFIER_nondet_int();

}
