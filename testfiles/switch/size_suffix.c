// Scales a size by its unit suffix, falling through the smaller units.
extern unsigned short __VERIFIER_nondet_ushort(void);
extern char __VERIFIER_nondet_char(void);

int main(void) {
  long size = __VERIFIER_nondet_ushort();
  char suffix = __VERIFIER_nondet_char();
  switch (suffix) {
  case 'G':
    size *= 1024;
    // fall through
  case 'M':
    size *= 1024;
    // fall through
  case 'K':
  case 'k':
    size *= 1024;
    break;
  default:
    size = -1;
    break;
  case '\0':
    break;
  }
  int fits_in_int = size >= 0 && size <= 2147483647;
  return fits_in_int;
}
