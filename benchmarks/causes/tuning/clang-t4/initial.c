void __VERIFIER_assert(int);
int main(void) {
  int a = 0;
  ((unsigned char *)&a)[1] = 1;

}
