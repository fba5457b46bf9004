void *memmove(void *, const void *, unsigned long);
int main(void) {
  int a[1] = {0};
  memmove(a, &a[0], 0);
}
