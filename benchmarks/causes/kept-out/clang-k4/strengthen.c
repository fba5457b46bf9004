void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  if (!(a >= 9))
    a = 0;
  else
    a = a - 7;
  signed char b = a;
  if (b <= -3) {
    __VERIFIER_assert(0); //sherlock
  }
}
