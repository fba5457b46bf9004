void __VERIFIER_assert(int);
unsigned short __VERIFIER_nondet_ushort(void);
int main(void) {
  int a = __VERIFIER_nondet_ushort();

}
