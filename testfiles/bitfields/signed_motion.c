// Accumulates movement in narrow signed fields and notices wrap-around.
extern char __VERIFIER_nondet_char(void);

struct motion {
  signed int dx : 5;
  signed int dy : 5;
  signed int backwards : 1;
};

int main(void) {
  int step_x = __VERIFIER_nondet_char();
  int step_y = __VERIFIER_nondet_char();
  struct motion motion = {3, -2, 0};
  motion.dx += step_x;
  int stored_y = (motion.dy = step_y);
  motion.backwards = motion.dx < 0 ? -1 : 0;
  int wrapped = motion.dx != 3 + step_x || stored_y != step_y;
  int direction = motion.backwards | 1;
  return wrapped ? 0 : direction;
}
