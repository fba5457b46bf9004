void __VERIFIER_assert(int);
int main(void) {
  int a = 0;

}
