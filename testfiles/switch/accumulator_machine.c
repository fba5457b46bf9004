// Executes two instructions of a tiny accumulator machine.
extern char __VERIFIER_nondet_char(void);
extern short __VERIFIER_nondet_short(void);

static int execute(signed char opcode, int accumulator) {
  switch (opcode) {
  case -1:
    return -accumulator;
  case 0:
    return 0;
  case 1: {
    int doubled = accumulator * 2;
    return doubled + 1;
  }
  case 2:
    switch (accumulator % 2) {
    case -1:
    case 1:
      accumulator--;
    }
    return accumulator / 2;
  }
  return accumulator;
}

int main(void) {
  int value = __VERIFIER_nondet_short();
  char first = __VERIFIER_nondet_char();
  char second = __VERIFIER_nondet_char();
  value = execute(first, value);
  value = execute(second, value);
  return value < 0;
}
