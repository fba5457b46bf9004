int __VERIFIER_nondet_int(void);
struct S {
  int m;
  int n;
};
struct T {
  struct S m;
  int n;
};
int main(void) {
  int a = __VERIFIER_nondet_int();
  struct T b = {0};
  struct T c = {0, 1};
  struct T d = a <= 0 ? b : c;
  int e = 0;
  while (e < 1) {
    if (e != (a + 1))
      break;
    e = 1;
  }
}
