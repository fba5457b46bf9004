void __VERIFIER_assert(int);
int main(void) {
  int a[] = {[3] = 0, 0, [0] = 0};
  __VERIFIER_assert(sizeof a != 20); //sherlock
}
