void __VERIFIER_assert(int);
void f(int *p) {
  __VERIFIER_assert(0); //sherlock
}
int main(void) {
  int a __attribute__((cleanup(f))) = 0;
}
