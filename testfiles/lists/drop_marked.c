// Builds a singly linked list and removes its marked nodes through a pointer to the link.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct node { struct node *next; int marked; };

int main(void) {
  struct node *head = 0;
  int n = 0;
  while (n < 4 && __VERIFIER_nondet_int()) {
    struct node *node = malloc(sizeof *node);
    if (!node) abort();
    node->marked = __VERIFIER_nondet_int();
    node->next = head;
    head = node;
    n++;
  }
  struct node **link = &head;
  while (*link) {
    struct node *node = *link;
    if (node->marked) {
      *link = node->next;
      free(node);
    } else {
      link = &node->next;
    }
  }
  while (head) {
    struct node *next = head->next;
    free(head);
    head = next;
  }
  return n;
}
