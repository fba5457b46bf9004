// Moves a heap buffer into a larger one and pads the new space.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern short __VERIFIER_nondet_short(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);

int main(void) {
  unsigned capacity = 3 + __VERIFIER_nondet_uchar() % 3;
  int *items = malloc(2 * sizeof *items);
  if (!items)
    return 0;
  items[0] = __VERIFIER_nondet_short();
  items[1] = -items[0];
  int *larger = malloc(capacity * sizeof *larger);
  if (!larger) {
    free(items);
    return 0;
  }
  for (unsigned i = 0; i < capacity; i++)
    larger[i] = i < 2 ? items[i] : 1;
  free(items);
  items = larger;
  int ends = items[0] + items[capacity - 1];
  free(items);
  return ends > 0;
}
