__attribute__((noreturn)) void __sherlock_stop(void);
int main(void) {
  return 1 +;
}
