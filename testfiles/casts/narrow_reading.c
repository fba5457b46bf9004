// Finds the narrowest signed type that holds a reading.
extern long __VERIFIER_nondet_long(void);

int main(void) {
  long reading = __VERIFIER_nondet_long();
  int as_int = (int)reading;
  short as_short = (short)as_int;
  signed char as_byte = (signed char)as_short;
  int width = 8;
  if (as_int == reading)
    width = 4;
  if (as_short == reading)
    width = 2;
  if (as_byte == reading)
    width = 1;
  return width;
}
