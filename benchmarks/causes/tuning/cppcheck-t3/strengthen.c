void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert(((unsigned)~ 6 + 16) != 9u); //sherlock
}
