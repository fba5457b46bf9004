void __VERIFIER_assert(int);
union S {
  int m;
};
int main(void) {
  union S a = {0};

}
