void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int main(void) {
  int a = 1114111;
  __VERIFIER_assume((signed char)a == -1); //sherlock
  __VERIFIER_assert(0); //sherlock
}
