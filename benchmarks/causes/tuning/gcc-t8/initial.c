void __VERIFIER_assert(int);
union S {
  int m;
  float n;
};
int main(void) {
  union S a = {2143289344};

}
