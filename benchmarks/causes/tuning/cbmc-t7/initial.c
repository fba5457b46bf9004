void __VERIFIER_assert(int);
void *memcpy(void *, const void *, unsigned long);
int main(void) {
  char a[6] = "abcde";
  memcpy(a, a, 0);

}
