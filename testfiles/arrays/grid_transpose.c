// Updates one cell of a 2x3 grid, transposes it and sums a row.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern short __VERIFIER_nondet_short(void);

int grid[2][3] = {{1, 2, 3}, {4, 5}};

int main(void) {
  int row = __VERIFIER_nondet_uchar() & 1;
  int column = __VERIFIER_nondet_uchar() % 3;
  grid[row][column] = __VERIFIER_nondet_short();
  int transposed[3][2];
  for (int r = 0; r < 2; r++)
    for (int c = 0; c < 3; c++)
      transposed[c][r] = grid[r][c];
  int last_row = transposed[2][0] + transposed[2][1];
  int cell = transposed[column][row];
  return last_row > cell;
}
