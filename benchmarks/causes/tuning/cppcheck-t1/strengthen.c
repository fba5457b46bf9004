void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert((0 - 2u) < 3u); //sherlock
}
