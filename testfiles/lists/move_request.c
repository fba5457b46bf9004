// Moves a request from one Linux-style list to another, then frees both lists.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct list_head { struct list_head *next, *prev; };
struct request { int id; struct list_head links; };

static void push(struct list_head *list, struct list_head *links) {
  struct list_head *first = list->next;
  links->next = first;
  links->prev = list;
  first->prev = links;
  list->next = links;
}

static void free_all(struct list_head *list) {
  struct list_head *at = list->next;
  while (at != list) {
    struct list_head *next = at->next;
    free((char *)at - __builtin_offsetof(struct request, links));
    at = next;
  }
}

int main(void) {
  struct list_head waiting = {&waiting, &waiting};
  struct list_head served = {&served, &served};
  int n = 0;
  while (n < 2 && __VERIFIER_nondet_int()) {
    struct request *request = malloc(sizeof *request);
    if (!request) abort();
    request->id = n;
    push(&waiting, &request->links);
    n++;
  }
  struct list_head *oldest = waiting.prev;
  if (oldest != &waiting) {
    oldest->prev->next = &waiting;
    waiting.prev = oldest->prev;
    push(&served, oldest);
  }
  free_all(&waiting);
  free_all(&served);
  return n;
}
