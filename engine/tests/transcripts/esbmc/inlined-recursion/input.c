int g;
void f(int n) { if (n) { g++; f(n - 1); } }
int main(void) {
  f(3);
  __ESBMC_assert(g != 3, "question");
  return 0;
}
