void __VERIFIER_assert(int);
union S {
  int m[4];
};
int main(void) {
  union S a = {0};

}
