void __VERIFIER_assert(int);
struct S {
  int m;
  long long n __attribute__((packed));
  int k;
};
int main(void) {

}
