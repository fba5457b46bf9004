// Keeps tasks on a Linux-style list, and finds each task from the links embedded in it.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct list_head { struct list_head *next, *prev; };
struct task { int urgent; struct list_head links; };

static struct task *task_of(struct list_head *links) {
  return (struct task *)((char *)links - __builtin_offsetof(struct task, links));
}

static void append(struct list_head *list, struct list_head *links) {
  struct list_head *last = list->prev;
  links->next = list;
  links->prev = last;
  last->next = links;
  list->prev = links;
}

int main(void) {
  struct list_head tasks = {&tasks, &tasks};
  int n = 0;
  while (n < 3 && __VERIFIER_nondet_int()) {
    struct task *task = malloc(sizeof *task);
    if (!task) abort();
    task->urgent = __VERIFIER_nondet_int();
    append(&tasks, &task->links);
    n++;
  }
  int any_urgent = 0;
  struct list_head *at = tasks.next;
  while (at != &tasks) {
    struct task *task = task_of(at);
    at = at->next;
    if (task->urgent) any_urgent = 1;
    free(task);
  }
  return any_urgent;
}
