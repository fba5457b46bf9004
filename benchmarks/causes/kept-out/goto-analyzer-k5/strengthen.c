void __VERIFIER_assert(int);
struct S {
  int m[3];
};
int main(void) {
  struct S a = {0};
  struct S *p = &a;
  __VERIFIER_assert(p == 0 && p->m[0] != 0); //sherlock
}
