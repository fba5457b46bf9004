// Counts the pages that a 64-bit address range touches.
extern unsigned long __VERIFIER_nondet_ulong(void);
extern unsigned short __VERIFIER_nondet_ushort(void);

static const int page_shift = 12;

int main(void) {
  unsigned long start = __VERIFIER_nondet_ulong();
  unsigned short length = __VERIFIER_nondet_ushort();
  unsigned long mask = (1UL << page_shift) - 1;
  unsigned long first = start & ~mask;
  unsigned long end = (start + length + mask) & ~mask;
  if (end < first)
    return 0;
  unsigned long pages = (end - first) >> page_shift;
  long slack = (long)(end - first) - length;
  return pages > 1 && slack > 4096;
}
