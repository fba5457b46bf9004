// Passes a token along a circular singly linked list, then takes the ring apart.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct station { struct station *next; };

static struct station *new_station(void) {
  struct station *station = malloc(sizeof *station);
  if (!station) abort();
  station->next = station;
  return station;
}

int main(void) {
  struct station *holder = new_station();
  int n = 1;
  while (n < 4 && __VERIFIER_nondet_int()) {
    struct station *station = new_station();
    station->next = holder->next;
    holder->next = station;
    n++;
  }
  if (__VERIFIER_nondet_int()) holder = holder->next;
  while (holder->next != holder) {
    struct station *leaving = holder->next;
    holder->next = leaving->next;
    free(leaving);
  }
  free(holder);
  return n;
}
