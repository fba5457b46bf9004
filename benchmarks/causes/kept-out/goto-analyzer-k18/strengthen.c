void __VERIFIER_assert(int);
int main(void) {
  int a = 18446744069414584320UL;
  __VERIFIER_assert(a != 0); //sherlock
}
