void __VERIFIER_assert(int);
enum S { A, B };
int main(void) {
  enum S a = 0;

}
