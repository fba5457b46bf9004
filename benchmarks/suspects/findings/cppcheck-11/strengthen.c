void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert((('\377' >> 7u) & 2147483648) != 2147483648); //sherlock
}
