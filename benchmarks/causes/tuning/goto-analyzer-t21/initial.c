void __VERIFIER_assert(int);
int main(void) {
  double a = 0;
  float b = 0;
  if (a < 256.0) {

  }
}
