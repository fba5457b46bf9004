void __VERIFIER_assert(int);
void *memset(void *, int, unsigned long);
int main(void) {
  int a[1] = {0};
  memset(&a[0], 0, 0);

}
