void __VERIFIER_assert(int);
enum S { A, B, C, D, E };
int main(void) {
  enum S a = 0;
  __VERIFIER_assert(a >= -1.7976931348623157e308); //sherlock
}
