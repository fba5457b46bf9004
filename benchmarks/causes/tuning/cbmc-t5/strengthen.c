void __VERIFIER_assert(int);
enum S { A, B };
int main(void) {
  enum S a = 0;
  __VERIFIER_assert(((a - 1) >> 8) != 16777215); //sherlock
}
