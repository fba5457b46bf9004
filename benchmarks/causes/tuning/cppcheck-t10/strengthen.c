void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert((4294967295u + 1) > 15u); //sherlock
}
