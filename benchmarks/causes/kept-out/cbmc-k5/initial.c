void __VERIFIER_assert(int);
int main(void) {
  int a = 1;
  int b[a];
  b[0] = 0;

}
