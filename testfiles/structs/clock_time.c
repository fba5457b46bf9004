// Advances a time of day that is passed and returned by value.
extern unsigned char __VERIFIER_nondet_uchar(void);

struct time_of_day {
  unsigned char hour;
  unsigned char minute;
  int day;
};

static struct time_of_day advance(struct time_of_day time, int minutes) {
  minutes += time.minute;
  int hours = time.hour + minutes / 60;
  time.minute = minutes % 60;
  time.hour = hours % 24;
  time.day += hours / 24;
  return time;
}

int main(void) {
  struct time_of_day start = {.hour = 22, .minute = 45};
  int delay = __VERIFIER_nondet_uchar();
  struct time_of_day end = advance(start, delay);
  return end.day > start.day;
}
