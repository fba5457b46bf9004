int __VERIFIER_nondet_int(void);
int main(void) {
  int x = ({ __typeof__(__VERIFIER_nondet_int()) __sherlock_input; __sherlock_input; });
  if (x > 5 && x < 9) {
    if (_mopsa_rand_s8()) { _mopsa_assert(!!(x + 1 > 3)); _mopsa_assume(0); }
    if (_mopsa_rand_s8()) { _mopsa_assert(!!(x != 7)); _mopsa_assume(0); }
    if (x == 2) {
      if (_mopsa_rand_s8()) { _mopsa_assert(!!(0)); _mopsa_assume(0); }
    }
  }
  return 0;
}
