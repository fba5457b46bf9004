// Computes the CRC-8 of one byte, bit by bit.
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  unsigned char data = __VERIFIER_nondet_uchar();
  unsigned char crc = 0xff ^ data;
  int reductions = 0;
  for (int bit = 0; bit < 8; bit++) {
    if (crc & 0x80) {
      crc = (crc << 1) ^ 0x07;
      reductions++;
    } else {
      crc <<= 1;
    }
  }
  return reductions ? crc : 0;
}
