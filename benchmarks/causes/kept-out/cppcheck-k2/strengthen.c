void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert((0u - 1) <= 4294967273); //sherlock
}
