void __VERIFIER_assert(int);
int main(void) {
  int a = 18446744069414584320UL;

}
