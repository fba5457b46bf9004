void __VERIFIER_assert(int);
union S {
  int m[8];
};
struct T {
  int n;
  int k;
};
int main(void) {
  union S a = {0};
  struct T b = {a.m[0], 0};

}
