void __VERIFIER_assert(int);
void qsort(void *, __SIZE_TYPE__, __SIZE_TYPE__, int (*)(const void *, const void *));
static int a;
int f(const void *p, const void *q) {
  a = 1;
  return 0;
}
int main(void) {
  int b[1] = {0};
  qsort(b, 2, 1, f);

}
