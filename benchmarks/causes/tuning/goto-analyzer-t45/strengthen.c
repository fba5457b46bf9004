void __VERIFIER_assert(int);
int main(void) {
  int a = 128;
  ((unsigned char *)&a)[2] = 123;
  __VERIFIER_assert(a < 8061056); //sherlock
}
