void __ikos_assert(int);
int main(void) {
  int a = 0;
  __ikos_assert(!!((a * 0.5f) - a == 0));
}
