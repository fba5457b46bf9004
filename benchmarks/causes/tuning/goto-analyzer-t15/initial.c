void __VERIFIER_assert(int);
struct S {
  int m;
};
int main(void) {
  struct S a = {0};
  while (1) {

    (&a)->m = 1;
  }
}
