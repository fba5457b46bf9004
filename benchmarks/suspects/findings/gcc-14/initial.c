void __VERIFIER_assert(int);
struct S {
  int m;
};
int main(void) {
  struct S a = {0};
  int *p = (int *)&a;

}
