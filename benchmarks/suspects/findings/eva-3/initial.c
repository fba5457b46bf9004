int main(void) {
  int a = 0;
  a = (-2147483647 - 1) % -1;
}
