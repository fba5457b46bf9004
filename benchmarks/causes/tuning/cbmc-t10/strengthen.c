void __VERIFIER_assert(int);
enum S { A = 0, B, C = 0 };
int main(void) {
  enum S a = 0;
  __VERIFIER_assert(a < -1); //sherlock
}
