void __VERIFIER_assert(int);
int main(void) {
  int a = -127;
  if ((unsigned char)a > 0) {

  }
}
