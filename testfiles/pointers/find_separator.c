// Searches a setting for a character and measures the text around it.
extern char __VERIFIER_nondet_char(void);

static const char *find(const char *text, char wanted) {
  for (; *text; text++)
    if (*text == wanted)
      return text;
  return 0;
}

int main(void) {
  const char *setting = "tab=4;";
  char separator = __VERIFIER_nondet_char();
  const char *found = find(setting, separator);
  if (!found)
    return 0;
  long key_length = found - setting;
  char next = *(found + 1);
  int numeric = next >= '0' && next <= '9';
  return numeric ? key_length : -1;
}
