void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int main(void) {
  int a = -497332332916053;
  __VERIFIER_assume(a <= 0); //sherlock
  __VERIFIER_assert((short)a < 1); //sherlock
}
