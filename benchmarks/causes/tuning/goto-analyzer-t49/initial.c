void __VERIFIER_assert(int);
void free(void *);
int main(void) {
  free(0);
  int a = 0;
  while (1) {

    a = 2;
    free(0);
  }
}
