void __VERIFIER_assert(int);
int main(void) {
  int a = 2147483648;
  __VERIFIER_assert((unsigned char)a != 0); //sherlock
}
