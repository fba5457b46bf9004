void __ikos_assert(int);
int main(void) {
  return 1 +;
}
