// Splits a signed offset into a tile number and a position, rounding down.
extern short __VERIFIER_nondet_short(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  int offset = __VERIFIER_nondet_short();
  int tile_size = __VERIFIER_nondet_uchar();
  if (tile_size == 0)
    return 0;
  int tile = offset / tile_size;
  int position = offset % tile_size;
  if (position < 0) {
    tile--;
    position += tile_size;
  }
  int on_edge = position == 0 || position == tile_size - 1;
  return tile < 0 && on_edge;
}
