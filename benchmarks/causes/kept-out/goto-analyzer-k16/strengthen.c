int main(void) {
  int a = 0;
  void *p = &a;
  int *q = p;
  *q++;
}
