void __VERIFIER_assert(int);
int main(void) {
  int a = -1;
  if (a > 0)
    return 0;
  __VERIFIER_assert(a < 4294967295u); //sherlock
}
