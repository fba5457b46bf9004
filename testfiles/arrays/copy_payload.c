// Copies a payload into a frame with memcpy and sums the frame.
extern unsigned char __VERIFIER_nondet_uchar(void);
extern void *memcpy(void *, const void *, __SIZE_TYPE__);

int main(void) {
  unsigned char payload[4] = {0x10, 0x20, 0x30, 0x40};
  unsigned char frame[7] = {0x7e};
  unsigned char length = __VERIFIER_nondet_uchar();
  if (length > sizeof payload)
    return 0;
  payload[1] = __VERIFIER_nondet_uchar();
  frame[1] = length;
  memcpy(frame + 2, payload, length);
  unsigned char checksum = 0;
  for (int i = 0; i < 6; i++)
    checksum += frame[i];
  frame[6] = -checksum;
  return frame[6];
}
