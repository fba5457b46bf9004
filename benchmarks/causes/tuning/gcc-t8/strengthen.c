void __VERIFIER_assert(int);
union S {
  int m;
  float n;
};
int main(void) {
  union S a = {2143289344};
  __VERIFIER_assert(a.n <= 3.4028235e38f); //sherlock
}
