void __VERIFIER_assert(int);
struct S {
  int m;
  union {
    struct {
      unsigned short n;
    };
  };
};
int main(void) {
  int a = -1;
  int b = 0;
  __builtin_sadd_overflow(0, a, &b);
  struct S c = {0};
  c.n = a % 2;

}
