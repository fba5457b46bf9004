void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert(0 && 0); //sherlock
}
