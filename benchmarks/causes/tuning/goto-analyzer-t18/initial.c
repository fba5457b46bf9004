void __VERIFIER_assert(int);
struct S {
  struct S *m;
  struct S *n;
};
int main(void) {
  struct S a = {&a, &a};
  a.n->m = 0;
  if (a.m != &a) {

  }
}
