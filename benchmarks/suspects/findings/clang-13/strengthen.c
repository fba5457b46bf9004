void __VERIFIER_assert(int);
int main(void) {
  short a = 0;
  if (__builtin_mul_overflow(1, 4294967296, &a) != 0) {
    __VERIFIER_assert(0); //sherlock
  }
}
