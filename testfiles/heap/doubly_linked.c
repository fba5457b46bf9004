// Unlinks one entry of a doubly linked list and sums the rest backwards.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);

struct entry { int key; struct entry *prev, *next; };

int main(void) {
  int unwanted = __VERIFIER_nondet_uchar() % 4;
  struct entry *tail = 0, *victim = 0;
  for (int key = 0; key < 3; key++) {
    struct entry *entry = malloc(sizeof *entry);
    if (!entry) break;
    entry->key = key;
    entry->prev = tail;
    entry->next = 0;
    if (tail) tail->next = entry;
    tail = entry;
    if (key == unwanted) victim = entry;
  }
  if (victim) {
    if (victim->prev) victim->prev->next = victim->next;
    if (victim->next) victim->next->prev = victim->prev;
    else tail = victim->prev;
    free(victim);
  }
  int sum = 0;
  while (tail) {
    struct entry *prev = tail->prev;
    sum += tail->key;
    free(tail);
    tail = prev;
  }
  return sum;
}
