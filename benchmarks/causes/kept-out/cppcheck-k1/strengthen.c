void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert(((unsigned)0 - 255) != 4294967041); //sherlock
}
