// Flips front and back buffers and tells which one is showing.
extern unsigned char __VERIFIER_nondet_uchar(void);

static short page_a[2] = {1, 2};
static short page_b[2];

int main(void) {
  int frames = __VERIFIER_nondet_uchar() % 5;
  short *front = page_a, *back = page_b;
  short *previous = 0;
  for (int frame = 0; frame < frames; frame++) {
    back[0] = front[1];
    back[1] = front[0] + front[1];
    previous = front;
    front = back;
    back = previous;
  }
  int showing_a = front == page_a;
  int untouched = previous == 0;
  if (!untouched && previous != page_b)
    return previous[1];
  return showing_a;
}
