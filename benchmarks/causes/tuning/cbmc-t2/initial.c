void __VERIFIER_assert(int);
union S {
  int m[4];
};
int main(void) {
  union S a = {0};
  int b = 1;
  if (a.m[0] != 0)
    b = 0;

}
