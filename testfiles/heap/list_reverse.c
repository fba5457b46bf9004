// Builds a singly linked list, reverses it and drains it.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);

struct node { int value; struct node *next; };

int main(void) {
  int length = __VERIFIER_nondet_uchar() % 4;
  struct node *head = 0;
  for (int i = 1; i <= length; i++) {
    struct node *node = malloc(sizeof *node);
    if (!node)
      break;
    node->value = i;
    node->next = head;
    head = node;
  }
  struct node *reversed = 0;
  while (head) {
    struct node *rest = head->next;
    head->next = reversed;
    reversed = head;
    head = rest;
  }
  int digits = 0;
  while (reversed) {
    struct node *rest = reversed->next;
    digits = digits * 10 + reversed->value;
    free(reversed);
    reversed = rest;
  }
  return digits;
}
