void __VERIFIER_assert(int);
int main(void) {
  __VERIFIER_assert(U"\377\u00e91"[1] <= 232); //sherlock
}
