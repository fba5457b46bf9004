// Takes a snapshot of a small stack and rolls back to it on request.
extern int __VERIFIER_nondet_int(void);
extern _Bool __VERIFIER_nondet_bool(void);

struct stack {
  int items[3];
  unsigned char depth;
};

static void push(struct stack *stack, int value) {
  if (stack->depth < 3)
    stack->items[stack->depth++] = value;
}

int main(void) {
  struct stack current = {{0}, 0};
  int value = __VERIFIER_nondet_int();
  _Bool undo = __VERIFIER_nondet_bool();
  push(&current, value);
  struct stack saved = current;
  push(&current, value / 2);
  current.items[0] = 7;
  if (undo)
    current = saved;
  int top = current.items[current.depth - 1];
  return top == value;
}
