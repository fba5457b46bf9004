int main(void) {
  int a = 0;
  a *= 0.5;
  __ESBMC_assert(0 != a, "question");
}
