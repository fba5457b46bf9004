// Pushes values through a four-slot ring buffer that drops the oldest.
extern unsigned char __VERIFIER_nondet_uchar(void);

static int slots[4];
static unsigned head, count;

static void push(int value) {
  slots[(head + count) % 4] = value;
  if (count < 4)
    count++;
  else
    head = (head + 1) % 4;
}

int main(void) {
  int pushes = __VERIFIER_nondet_uchar() % 7;
  int base = __VERIFIER_nondet_uchar();
  for (int i = 0; i < pushes; i++)
    push(base + i);
  if (count == 0)
    return 0;
  int oldest = slots[head];
  int newest = slots[(head + count - 1) % 4];
  return newest - oldest;
}
