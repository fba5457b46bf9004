void __VERIFIER_assert(int);
int main(void) {
  int a = 128;
  ((unsigned char *)&a)[2] = 123;

}
