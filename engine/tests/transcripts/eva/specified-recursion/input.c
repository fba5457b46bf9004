int g;
/*@ assigns \nothing; */
void f(int n) { if (n) f(n - 1); else g = 1; }
int main(void) {
  f(20);
  { int __sherlock_holds = !!(g == 0); /*@ check __sherlock_holds != 0; */ }
  return 0;
}
