// Clamps a colour channel to [0, 1], treating NaN as 0, and quantises it.
extern float __VERIFIER_nondet_float(void);

static float clamp_unit(float value) {
  if (!(value > 0.0f))
    return 0.0f;
  if (value >= 1.0f)
    return 1.0f;
  return value;
}

int main(void) {
  float channel = __VERIFIER_nondet_float();
  float clamped = clamp_unit(channel);
  unsigned char level = (unsigned char)(clamped * 128.0f);
  int unordered = !(channel < clamped) && !(channel >= clamped);
  return unordered ? -1 : level;
}
