// Takes an order out of an array of stock records.
extern unsigned char __VERIFIER_nondet_uchar(void);

struct item {
  char code;
  short stock;
  long price;
};

static struct item shelf[3] = {{'a', 10, 250}, {'b', 0, 1200}, {'c', 40, 15}};

int main(void) {
  int index = __VERIFIER_nondet_uchar() % 3;
  short wanted = __VERIFIER_nondet_uchar();
  struct item before = shelf[index];
  if (wanted > before.stock)
    wanted = before.stock;
  shelf[index].stock -= wanted;
  long cost = before.price * wanted;
  int sold_out = 0;
  for (int i = 0; i < 3; i++)
    sold_out += shelf[i].stock == 0;
  return cost > 500 ? sold_out : 0;
}
