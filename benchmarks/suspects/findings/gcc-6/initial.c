int main(void) {
  int a = 12;
  if (__builtin_nan("") > 0)
    a = 0;
  int b[1];
  if (a == 12)
    __sherlock_require(0);
  int c = 0;
  c = b[0];
}
