void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b = 0;
  __VERIFIER_assume((b * 3) <= a); //sherlock
  a = (b * 3) - (signed char)a;

}
