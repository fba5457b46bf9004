void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert((4294967293u + 31) > 28u); //sherlock
}
