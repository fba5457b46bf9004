void __VERIFIER_assert(int);
int main(void) {
  int a[] = {[3] = 0, 0, [0] = 0};

}
