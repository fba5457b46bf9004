// Applies an operation chosen through a function pointer.
extern short __VERIFIER_nondet_short(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int larger(int a, int b) { return a > b ? a : b; }

static int (*const operations[3])(int, int) = {add, subtract, larger};

int main(void) {
  int operand = __VERIFIER_nondet_short();
  int choice = __VERIFIER_nondet_uchar() % 3;
  int (*operation)(int, int) = operations[choice];
  int result = operation(operand, 100);
  if (operation != larger)
    result = (*operation)(result, operand);
  return result > 0;
}
