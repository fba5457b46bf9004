// Picks the cheaper of two offers, built as compound literals.
extern unsigned short __VERIFIER_nondet_ushort(void);
extern _Bool __VERIFIER_nondet_bool(void);

struct offer {
  unsigned price;
  struct {
    unsigned char days;
    _Bool tracked;
  };
};

int main(void) {
  unsigned quote = __VERIFIER_nondet_ushort();
  _Bool express = __VERIFIER_nondet_bool();
  struct offer usual = {.price = 900, .days = 5};
  struct offer rival = (struct offer){.price = quote, .days = 7};
  if (express)
    rival = (struct offer){.price = quote + 300, .days = 1, .tracked = 1};
  struct offer best = rival.price < usual.price ? rival : usual;
  int wait = best.days - best.tracked;
  return wait;
}
