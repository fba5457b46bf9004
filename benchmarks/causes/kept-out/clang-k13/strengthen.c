void __VERIFIER_assert(int);
int main(void) {
  int a = 1;
  __VERIFIER_assert(((double)a != 0 && (double)a != 0) < 1); //sherlock
}
