void __VERIFIER_assert(int);
int main(void) {
  double _Complex a = 0;
  __imag__ a = (-4 & 7) - 3;
  __VERIFIER_assert(__imag__ a != 1); //sherlock
}
