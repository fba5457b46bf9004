void __VERIFIER_assert(int);
void __VERIFIER_assume(int);
int __VERIFIER_nondet_int(void);
enum S { A, B, C };
struct T {
  int S;
  union {
    long n;
  } m;
};
int main(void) {
  long a = __VERIFIER_nondet_int();
  __VERIFIER_assume(a == -32768); //sherlock
  struct T T = {0, {.n = a}};
  __VERIFIER_assert((unsigned short)T.m.n != 32768); //sherlock
}
