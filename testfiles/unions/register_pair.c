// Updates a 16-bit register both whole and by halves.
extern unsigned short __VERIFIER_nondet_ushort(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

union register_pair {
  struct { unsigned char low, high; } half;
  unsigned short whole;
  short displacement;
};

static union register_pair accumulator;

int main(void) {
  accumulator.whole = __VERIFIER_nondet_ushort();
  unsigned char operand = __VERIFIER_nondet_uchar();
  union register_pair saved = accumulator;
  accumulator.half.low += operand;
  if (accumulator.half.low < operand)
    accumulator.half.high++;
  accumulator.whole--;
  int moved = accumulator.displacement - saved.displacement;
  return moved < 0;
}
