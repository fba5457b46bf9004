// Adds jobs at the tail of a queue and serves them from its head, at times in between.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct job { struct job *next; };
struct queue { struct job *head, *tail; };

static void enqueue(struct queue *queue) {
  struct job *job = malloc(sizeof *job);
  if (!job) abort();
  job->next = 0;
  if (queue->tail) queue->tail->next = job;
  else queue->head = job;
  queue->tail = job;
}

static void serve(struct queue *queue) {
  struct job *job = queue->head;
  queue->head = job->next;
  if (!queue->head) queue->tail = 0;
  free(job);
}

int main(void) {
  struct queue queue = {0, 0};
  int n = 0;
  while (n < 4 && __VERIFIER_nondet_int()) {
    enqueue(&queue);
    if (__VERIFIER_nondet_int()) serve(&queue);
    n++;
  }
  while (queue.head) serve(&queue);
  return n;
}
