void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int main(void) {
  int a = -9;
  __VERIFIER_assume(a <= 0); //sherlock
  __VERIFIER_assert(a != 18446744073709551607UL); //sherlock
}
