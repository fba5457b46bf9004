// Converts a sensor reading to degrees Fahrenheit and rounds it.
extern char __VERIFIER_nondet_char(void);

int main(void) {
  signed char reading = __VERIFIER_nondet_char();
  float celsius = reading * 0.5f;
  float fahrenheit = celsius * 1.8f + 32.0f;
  int rounded;
  if (fahrenheit < 0.0f)
    rounded = (int)(fahrenheit - 0.5f);
  else
    rounded = (int)(fahrenheit + 0.5f);
  int freezing = celsius <= 0.0f;
  return freezing ? 0 : rounded;
}
