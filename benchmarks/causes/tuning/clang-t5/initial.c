void __VERIFIER_assert(int);
int main(void) {
  int a = 512;
  *((unsigned char *)&a) = 0;

}
