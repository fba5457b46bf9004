void __VERIFIER_assert(int);
struct S {
  int m;
};
int main(void) {
  struct S a = {0};
  void *p = &a.m;
  __VERIFIER_assert(&a != p); //sherlock
}
