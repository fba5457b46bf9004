// Moves a packed date on by one day in a calendar of 30-day months.
extern unsigned char __VERIFIER_nondet_uchar(void);

struct date {
  unsigned day : 5;
  unsigned month : 4;
  unsigned year : 7;
};

int main(void) {
  struct date dates[2];
  dates[0].day = 1 + __VERIFIER_nondet_uchar() % 30;
  dates[0].month = 1 + __VERIFIER_nondet_uchar() % 12;
  dates[0].year = __VERIFIER_nondet_uchar();
  dates[1] = dates[0];
  if (dates[1].day++ == 30) {
    dates[1].day = 1;
    dates[1].month = dates[1].month % 12 + 1;
    dates[1].year += dates[1].month == 1;
  }
  int years = dates[1].year - dates[0].year;
  return years < 0;
}
