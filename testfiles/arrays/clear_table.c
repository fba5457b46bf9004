// Marks a table as empty with memset, then zeroes a prefix of it.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern void *memset(void *, int, __SIZE_TYPE__);

int main(void) {
  short table[6];
  unsigned used = __VERIFIER_nondet_uchar() % 7;
  unsigned probe = __VERIFIER_nondet_uchar() % 6;
  memset(table, 0xff, sizeof table);
  memset(table, 0, used * sizeof table[0]);
  table[probe] += 2;
  int empty = 0;
  for (int i = 0; i < 6; i++)
    if (table[i] == -1)
      empty++;
  return empty;
}
