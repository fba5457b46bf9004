void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert(((unsigned) 3 - 6) < 4294967293); //sherlock
}
