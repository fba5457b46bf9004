// Derives effective access rights and a verdict from enum flags.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern _Bool __VERIFIER_nondet_bool(void);

enum right { EXECUTE = 1, WRITE = 2, READ = 4 };
enum verdict { DENIED = -1, LIMITED, GRANTED };

int main(void) {
  unsigned mode = __VERIFIER_nondet_uchar();
  _Bool read_only = __VERIFIER_nondet_bool();
  unsigned rights = mode & (READ | WRITE | EXECUTE);
  if (read_only)
    rights &= ~WRITE;
  if (rights & EXECUTE)
    rights |= READ;
  enum verdict result = DENIED;
  if ((rights & (READ | WRITE)) == (READ | WRITE))
    result = GRANTED;
  else if (rights)
    result = LIMITED;
  return result < LIMITED;
}
