// Passes a token around a circular list of three players.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);

struct player { int seat; struct player *next; };

int main(void) {
  int passes = __VERIFIER_nondet_uchar() % 5;
  struct player *first = malloc(sizeof *first);
  if (!first)
    return 0;
  first->seat = 0;
  first->next = first;
  for (int seat = 2; seat > 0; seat--) {
    struct player *player = malloc(sizeof *player);
    if (!player)
      break;
    player->seat = seat;
    player->next = first->next;
    first->next = player;
  }
  struct player *holder = first;
  for (int i = 0; i < passes; i++)
    holder = holder->next;
  int winner = holder->seat;
  while (first->next != first) {
    struct player *leaving = first->next;
    first->next = leaving->next;
    free(leaving);
  }
  free(first);
  return winner;
}
