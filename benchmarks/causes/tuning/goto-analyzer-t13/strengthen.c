void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = 2;
  int b = 2;
  if (__VERIFIER_nondet_int() != 0)
    a = 6;
  if (__VERIFIER_nondet_int() != 0)
    b = 6;
  __VERIFIER_assert(b == a); //sherlock
}
