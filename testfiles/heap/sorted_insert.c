// Keeps a singly linked list of deadlines sorted and takes the earliest.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);

struct task { int deadline; struct task *next; };

static struct task *queue;

static void schedule(int deadline) {
  struct task *task = malloc(sizeof *task);
  if (!task)
    return;
  struct task **link = &queue;
  while (*link && (*link)->deadline < deadline)
    link = &(*link)->next;
  task->deadline = deadline;
  task->next = *link;
  *link = task;
}

int main(void) {
  int deadline = __VERIFIER_nondet_int();
  schedule(20);
  schedule(deadline);
  schedule(10);
  int earliest = queue ? queue->deadline : 0;
  while (queue) {
    struct task *done = queue;
    queue = done->next;
    free(done);
  }
  return earliest == deadline;
}
