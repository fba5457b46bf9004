// Stores a number in the smallest member of a tagged union and reads it back.
extern long __VERIFIER_nondet_long(void);

enum tag { BYTE, WORD, WIDE };

struct value {
  enum tag tag;
  union { unsigned char byte; short word; long wide; } as;
};

static long read_value(const struct value *value) {
  if (value->tag == BYTE)
    return value->as.byte;
  return value->tag == WORD ? value->as.word : value->as.wide;
}

int main(void) {
  long number = __VERIFIER_nondet_long();
  struct value value = {WIDE, {.wide = number}};
  if (number >= 0 && number < 256) {
    value.tag = BYTE;
    value.as.byte = number;
  } else if (number >= -32768 && number < 32768) {
    value.tag = WORD;
    value.as.word = number;
  }
  long restored = read_value(&value);
  return restored != number;
}
