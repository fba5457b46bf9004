void __VERIFIER_assert(int);
int main(void) {
  long a = -4294967297;
  __VERIFIER_assert((_Bool)a != 1); //sherlock
}
