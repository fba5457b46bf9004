void __VERIFIER_assert(int);
enum S { A = 0, B, C = 0 };
int main(void) {
  enum S a = 0;

}
