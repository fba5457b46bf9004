// Calls each function of the library at its edges, and prints what C specifies of the result.
#define _GNU_SOURCE
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH(element, array) \
  for (__typeof__(&array[0]) element = array; element < array + sizeof array / sizeof *array; element++)

static void number(long long value) { printf("%lld ", value); }
static void real(double value) { value == value ? printf("%a ", value) : printf("nan "); }
static void place(const char *found, const char *start) { number(found ? found - start : -1); }
static void sign(int order) { number((order > 0) - (order < 0)); }

static void strings(void) {
  const char *text = "a,bc;;abc", *others[] = {"", "a", "bc", ",;", "A,BD", "abcd"};
  EACH(other, others) {
    place(strstr(text, *other), text), place(strpbrk(text, *other), text), place(strrchr(text, **other), text);
    number(strspn(text, *other)), number(strcspn(text, *other)), number(strnlen(*other, 2));
    sign(strcasecmp(text, *other)), sign(strncasecmp(text, *other, 3));
    char buffer[20], *copy = strndup(*other, 3);
    place(stpcpy(buffer, copy), buffer), puts(strncat(buffer, *other, 2));
    place(mempcpy(buffer, text, 2), buffer), puts(strncpy(buffer, *other, 6)), puts(strcat(buffer, copy));
    free(copy), copy = strdup(text);
    for (char *token = strtok(copy, *other); token; token = strtok(0, *other)) puts(token);
    free(copy);
  }
}

static void characters(void) {
  int (*classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                           islower, isprint, ispunct, isspace, isupper, isxdigit};
  for (int c = EOF; c < 256; c++) {
    EACH(is_in, classes) putchar((*is_in)(c) ? 'y' : 'n');
    number(toupper(c)), number(tolower(c)), number(!isdigit(c));
  }
}

static void parsing(void) {
  const char *texts[] = {"19", " \v-0x1Fg", "0x", "+017", "-1", "2147483648", "-9223372036854775808",
                         "18446744073709551615", "-18446744073709551616",
                         "1111111111111111111111111111111111111111111"};
  int bases[] = {0, 8, 10, 16, 36};
  EACH(text, texts) EACH(base, bases) {
    char *end;
    long long results[4];
    int errors[4];
    errno = 0, results[0] = strtol(*text, &end, *base);
    if (end == *text) continue;
    errors[0] = errno;
    errno = 0, results[1] = strtoul(*text, 0, *base), errors[1] = errno;
    errno = 0, results[2] = strtoll(*text, 0, *base), errors[2] = errno;
    errno = 0, results[3] = strtoull(*text, 0, *base), errors[3] = errno;
    for (int i = 0; i < 4; i++) number(results[i]), number(errors[i] == ERANGE);
    place(end, *text);
  }
  number(atoi(" -12x")), number(atol("x")), number(atoll("099999999999"));
}

static void formatted(const char *format, ...) {
  char buffer[30];
  va_list first, second, third;
  va_start(first, format), va_copy(second, first), va_copy(third, first);
  number(vprintf(format, first)), number(vsnprintf(buffer, 4, format, second)), puts(buffer);
  number(vsprintf(buffer, format, third)), puts(buffer);
  va_end(first), va_end(second), va_end(third);
  number(snprintf(0, 0, "%d", 123)), number(snprintf(buffer, 3, "%s", "long")), puts(buffer);
}

static int has_compared;
struct entry { char name[3]; long key; };

static int by_name(const void *left, const void *right) {
  has_compared = 1;
  return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

static void sorting(void) {
  struct entry entries[] = {{"c", 1}, {"ab", 2}, {"d", 3}, {"a", 4}, {"c", 1}}, wanted = {"ab"}, absent = {"b"};
  qsort(entries, 5, sizeof *entries, by_name);
  EACH(entry, entries) number(entry->key);
  struct entry *found = bsearch(&wanted, entries, 5, sizeof *entries, by_name);
  number(found - entries), number(!bsearch(&absent, entries, 5, sizeof *entries, by_name)), number(has_compared);
}

static void mathematics(void) {
  double values[] = {-2.5, -0.3, 0, 0.5, 3, 1e-40, 1e9 + 0.5, INFINITY, NAN};
  double (*unary[])(double) = {fabs, floor, ceil, trunc, round, rint, nearbyint, sqrt};
  float (*unary_floats[])(float) = {fabsf, floorf, ceilf, truncf, roundf, rintf, nearbyintf, sqrtf};
  double (*binary[])(double, double) = {fmod, remainder, fmin, fmax, fdim, nextafter};
  float (*binary_floats[])(float, float) = {fmodf, remainderf, fminf, fmaxf, fdimf, nextafterf};
  EACH(x, values) {
    float narrow = *x, narrow_whole;
    double whole;
    int exponent;
    EACH(f, unary) real((*f)(*x));
    EACH(f, unary_floats) real((*f)(*x));
    real(modf(*x, &whole)), real(whole), real(modff(*x, &narrow_whole)), real(narrow_whole), real(floorl(*x));
    real(ldexp(*x, 1020)), real(scalbnf(*x, -148)), real(fma(*x, 0.1, -0.3)), real(fmaf(*x, 0.1, -0.3));
    number(fpclassify(*x)), number(fpclassify(narrow)), number(!isnormal(narrow)), number(!isnormal(*x));
    EACH(y, values) {
      EACH(f, binary) real((*f)(*x, *y));
      EACH(f, binary_floats) real((*f)(*x, *y));
      number(isgreater(*x, *y)), number(isgreaterequal(narrow, *y)), number(isless(*x, *y));
      number(islessequal(*x, *y)), number(islessgreater(*x, *y)), number(isunordered(*x, *y));
    }
    if (!isfinite(*x)) continue;
    number(lround(*x)), number(llroundf(*x)), number(lrint(*x)), number(llrintf(*x)), number(!signbit(*x));
    real(frexp(*x, &exponent)), number(exponent), real(frexpf(*x, &exponent)), number(exponent), real(copysign(2, *x));
  }
  double complex z = 1.5 + 2 * I;
  real(creal(z)), real(cimag(conj(z))), real(cimagf(z * I)), real(sqrtl(6.25L));
}

static void integers(void) {
  long long values[] = {0, 1, -1, 40, INT_MIN, INT_MAX, LLONG_MIN};
  EACH(n, values) {
    int sum;
    unsigned long product;
    long long difference;
    number(ffs(*n)), number(__builtin_ffsll(*n)), number(__builtin_parity(*n)), number(__builtin_parityl(*n));
    number(__builtin_clrsb(*n)), number(__builtin_clrsbll(*n));
    number(__builtin_sadd_overflow(*n, 1, &sum)), number(sum);
    number(__builtin_umull_overflow(*n, 3, &product)), number(product);
    number(__builtin_ssubll_overflow(*n, 1, &difference)), number(difference);
    div_t small = div(*n, -7);
    number(small.quot), number(small.rem), number(ldiv(*n, 3).rem), number(lldiv(*n, 3).quot);
  }
}

int main(void) {
  strings(), characters(), parsing(), formatted("%s%5ld%.1f", "x", -7L, 0.25), sorting(), mathematics(), integers();
}
