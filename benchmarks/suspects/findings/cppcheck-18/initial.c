void __VERIFIER_assert(int);
int main(void) {
  long double a = 1;
  a = a / 4;

}
