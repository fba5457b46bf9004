// Computes the overlap of a movable box with a fixed window.
extern char __VERIFIER_nondet_char(void);

struct point { int x, y; };
struct rectangle { struct point low, high; };

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

int main(void) {
  struct rectangle window = {{0, 0}, {40, 30}};
  struct rectangle box;
  box.low.x = __VERIFIER_nondet_char();
  box.low.y = __VERIFIER_nondet_char();
  box.high = box.low;
  box.high.x += 16;
  box.high.y += 8;
  int width = min(box.high.x, window.high.x) - max(box.low.x, window.low.x);
  int height = min(box.high.y, window.high.y) - max(box.low.y, window.low.y);
  if (width <= 0 || height <= 0)
    return 0;
  return width * height;
}
