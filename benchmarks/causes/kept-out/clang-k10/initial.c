void __VERIFIER_assert(int);
int main(void) {
  int a = 0;
  if (!(a > -1000.0 && 1))
    return 0;

}
