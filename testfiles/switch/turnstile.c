// Runs a turnstile state machine over four packed events.
extern unsigned char __VERIFIER_nondet_uchar(void);

enum state { LOCKED, OPEN, ALARM };
enum event { IDLE, COIN, PUSH, RESET };

int main(void) {
  unsigned events = __VERIFIER_nondet_uchar();
  enum state state = LOCKED;
  int visitors = 0;
  for (int i = 0; i < 4; i++, events >>= 2) {
    enum event event = events & 3;
    if (event == IDLE)
      continue;
    switch (state) {
    case LOCKED:
      if (event == COIN)
        state = OPEN;
      else if (event == PUSH)
        state = ALARM;
      break;
    case OPEN:
      if (event != PUSH)
        continue;
      visitors++;
      state = LOCKED;
      break;
    case ALARM:
      if (event == RESET)
        state = LOCKED;
      break;
    }
  }
  return state == ALARM ? -1 : visitors;
}
