// Finds the length of a month in the Gregorian calendar.
extern unsigned short __VERIFIER_nondet_ushort(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

static _Bool is_leap(int year) {
  return (year % 4 == 0 && year % 100 != 0) || year % 400 == 0;
}

int main(void) {
  int year = 1600 + __VERIFIER_nondet_ushort() % 800;
  int month = 1 + __VERIFIER_nondet_uchar() % 12;
  _Bool leap = is_leap(year);
  int days;
  if (month == 2)
    days = 28 + leap;
  else
    days = 30 + ((month + (month >> 3)) & 1);
  return days;
}
