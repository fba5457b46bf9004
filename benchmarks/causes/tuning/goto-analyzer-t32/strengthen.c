void __VERIFIER_assert(int);
int main(void) {
  int a = 536870924;
  __VERIFIER_assert((unsigned short)a > 12); //sherlock
}
