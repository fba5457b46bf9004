union S {
  int m;
};
int main(void) {
  union S a = {0};
  int b = a.m;
  if (b != 0) { }
}
