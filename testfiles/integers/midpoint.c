// Finds the midpoint and distance of two timestamps without overflow.
extern long __VERIFIER_nondet_long(void);

int main(void) {
  long begin = __VERIFIER_nondet_long();
  long end = __VERIFIER_nondet_long();
  long middle = (begin & end) + ((begin ^ end) >> 1);
  long earlier = begin < end ? begin : end;
  long later = begin < end ? end : begin;
  unsigned long distance = (unsigned long)later - (unsigned long)earlier;
  int direction = (end > begin) - (end < begin);
  if (distance > 4294967295UL)
    return direction;
  return middle == earlier;
}
