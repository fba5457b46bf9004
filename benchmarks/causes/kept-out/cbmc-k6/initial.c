void __VERIFIER_assert(int);
enum S { A, B, C, D, E };
int main(void) {
  enum S a = 0;

}
