void __VERIFIER_assert(int);
struct S {
  int m[3];
};
int main(void) {
  struct S a = {0};
  struct S *p = &a;

}
