// Amplifies an 8-bit sample and converts it to biased 16-bit form.
extern char __VERIFIER_nondet_char(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

static unsigned short to_biased(short sample) {
  return sample + 32768u;
}

int main(void) {
  signed char sample = __VERIFIER_nondet_char();
  unsigned char gain = __VERIFIER_nondet_uchar() % 8;
  short scaled = sample * 64;
  scaled *= gain;
  unsigned short biased = to_biased(scaled);
  signed char preview = biased >> 8;
  preview -= 128;
  int flipped = (sample < 0) != (preview < 0);
  return flipped;
}
