// Builds a list of shelves, each with its own list of books, and frees both levels.
extern int __VERIFIER_nondet_int(void);
extern void *malloc(__SIZE_TYPE__);
extern void free(void *);
extern void abort(void);

struct book { struct book *next; };
struct shelf { struct shelf *next; struct book *books; };

static void fill(struct shelf *shelf) {
  int n = 0;
  while (n < 2 && __VERIFIER_nondet_int()) {
    struct book *book = malloc(sizeof *book);
    if (!book) abort();
    book->next = shelf->books;
    shelf->books = book;
    n++;
  }
}

int main(void) {
  struct shelf *shelves = 0;
  int n = 0;
  while (n < 2 && __VERIFIER_nondet_int()) {
    struct shelf *shelf = malloc(sizeof *shelf);
    if (!shelf) abort();
    shelf->books = 0;
    shelf->next = shelves;
    shelves = shelf;
    fill(shelf);
    n++;
  }
  while (shelves) {
    struct shelf *shelf = shelves;
    struct book *book = shelf->books;
    while (book) {
      struct book *next = book->next;
      free(book);
      book = next;
    }
    shelves = shelf->next;
    free(shelf);
  }
  return n;
}
