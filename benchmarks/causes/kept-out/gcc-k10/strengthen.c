void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  if (a > 0)
    return 0;
  __VERIFIER_assert(((unsigned)a + 2) > 1); //sherlock
}
