void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
char *strncat(char *, const char *, __SIZE_TYPE__);
int main(void) {
  int a = __VERIFIER_nondet_int();
  int b = a & 1;
  typedef int S[b = b + 1];
  b = b + 2;
  char c[4] = "a\n\n";
  char d[7] = "\000xxxxx";
  strncat(d, c, b & 1);
  __VERIFIER_assert(b > 3); //sherlock
}
