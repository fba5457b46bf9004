// Fills in a packed header and ages it by one hop.
extern unsigned int __VERIFIER_nondet_uint(void);

struct header {
  unsigned version : 3;
  unsigned urgent : 1;
  unsigned hops : 4;
  unsigned length : 12;
};

int main(void) {
  unsigned raw = __VERIFIER_nondet_uint();
  struct header header = {4, 0, 0, 0};
  header.urgent = raw >> 3;
  header.hops = raw >> 4;
  header.length = raw >> 8;
  if (header.hops == 0)
    return 0;
  header.hops--;
  header.length += 20;
  int spare = header.length - 1500;
  return spare < 0 || header.urgent;
}
