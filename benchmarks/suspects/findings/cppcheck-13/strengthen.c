void __VERIFIER_assert(int);
struct S {
  int m;
  long long n __attribute__((packed));
  int k;
};
int main(void) {
  __VERIFIER_assert(sizeof(struct S) > 16); //sherlock
}
