void __VERIFIER_assert(int);
int main(void) {
  long a = -4294967297;

}
