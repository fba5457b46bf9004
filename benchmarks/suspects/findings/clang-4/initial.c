void __VERIFIER_assert(int);
void f(int *p) {

}
int main(void) {
  int a __attribute__((cleanup(f))) = 0;
}
