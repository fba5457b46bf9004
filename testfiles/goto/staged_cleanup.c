// Acquires three resources and releases them in reverse on failure.
extern _Bool __VERIFIER_nondet_bool(void);

static int held;

int main(void) {
  _Bool have_lock = __VERIFIER_nondet_bool();
  _Bool have_buffer = __VERIFIER_nondet_bool();
  _Bool have_channel = __VERIFIER_nondet_bool();
  int status = -1;
  if (!have_lock)
    goto out;
  held |= 1;
  status = -2;
  if (!have_buffer)
    goto release_lock;
  held |= 2;
  status = -3;
  if (!have_channel)
    goto release_buffer;
  status = 0;
release_buffer:
  held &= ~2;
release_lock:
  held &= ~1;
out:
  return status + held;
}
