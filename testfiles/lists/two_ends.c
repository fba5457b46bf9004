// Grows a doubly linked list at either end and frees it from the back.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct node { struct node *next, *prev; };

int main(void) {
  struct node *front = 0, *back = 0;
  int n = 0;
  while (n < 4 && __VERIFIER_nondet_int()) {
    struct node *node = malloc(sizeof *node);
    if (!node) abort();
    node->next = 0;
    node->prev = 0;
    if (!front) {
      front = node;
      back = node;
    } else if (__VERIFIER_nondet_int()) {
      node->next = front;
      front->prev = node;
      front = node;
    } else {
      node->prev = back;
      back->next = node;
      back = node;
    }
    n++;
  }
  while (back) {
    struct node *prev = back->prev;
    if (prev) prev->next = 0;
    free(back);
    back = prev;
  }
  return n;
}
