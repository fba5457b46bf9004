// Turns a circular doubly linked list either way and frees its seats in one round.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct seat { struct seat *next, *prev; };

static struct seat *new_seat(void) {
  struct seat *seat = malloc(sizeof *seat);
  if (!seat) abort();
  seat->next = seat;
  seat->prev = seat;
  return seat;
}

int main(void) {
  struct seat *current = new_seat();
  int n = 1;
  while (n < 3 && __VERIFIER_nondet_int()) {
    struct seat *seat = new_seat();
    seat->next = current;
    seat->prev = current->prev;
    current->prev->next = seat;
    current->prev = seat;
    n++;
  }
  if (__VERIFIER_nondet_int()) current = current->next;
  else current = current->prev;
  struct seat *seat = current->next;
  while (seat != current) {
    struct seat *next = seat->next;
    free(seat);
    seat = next;
  }
  free(current);
  return n;
}
