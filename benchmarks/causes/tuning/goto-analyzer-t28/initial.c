void __VERIFIER_assert(int);
int f(int a) {
  if (a != 0) {
    f(0);

  }
  return 0;
}
int main(void) {
  f(1);
}
