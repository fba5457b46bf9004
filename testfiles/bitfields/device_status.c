// Tracks a device's flags and a two-bit retry counter over four polls.
extern unsigned char __VERIFIER_nondet_uchar(void);

struct status {
  _Bool ready : 1;
  _Bool failed : 1;
  unsigned : 0;
  unsigned retries : 2;
};

static struct status device;

static void poll_device(struct status *status, unsigned reply) {
  status->ready = reply & 2;
  if (!status->ready && ++status->retries == 0)
    status->failed = 1;
}

int main(void) {
  unsigned replies = __VERIFIER_nondet_uchar();
  for (int i = 0; i < 4; i++) {
    poll_device(&device, replies);
    replies >>= 2;
  }
  int retries = device.retries;
  return device.failed ? -1 : retries;
}
