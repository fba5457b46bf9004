//! Which header declares which function of the C library.

use super::outline::Outline;

/// Without the allocation functions and those that end the program: every analyzer knows these by their names.
const HEADERS: [(&str, &str); 6] = [
    (
        "string.h",
        "memchr memcmp memcpy memmove memset stpcpy strcat strchr strcmp strcpy strcspn strdup strlen strncat strncmp \
         strncpy strndup strnlen strpbrk strrchr strspn strstr strtok",
    ),
    ("strings.h", "strcasecmp strncasecmp"),
    ("stdlib.h", "abs atoi atol atoll bsearch labs llabs qsort strtol strtoll strtoul strtoull"),
    ("stdio.h", "snprintf sprintf"),
    (
        "ctype.h",
        "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit \
         tolower toupper",
    ),
    (
        "math.h",
        "ceil copysign fabs fdim floor fma fmax fmin fmod frexp ldexp llrint llround lrint lround modf nearbyint \
         nextafter remainder rint round scalbn sqrt trunc",
    ),
];

/// The headers of the library functions that a program names. They would clash with one that is preprocessed.
pub fn lacking_headers(outline: &Outline) -> Vec<&'static str> {
    let is_a_system_type = |word: &str| word == "wchar_t" || word.starts_with("__") && word.ends_with("_t");
    if outline.tokens.iter().any(|token| is_a_system_type(token.text())) {
        return Vec::new();
    }
    let calls = outline.tokens.windows(2).filter(|pair| pair[1].is("(")).map(|pair| pair[0].text());
    let names: Vec<&str> = calls.collect();
    let is_used = |function: &str| {
        // Each function of <math.h> has twins for `float` and `long double`.
        let is_it = |name: &&&str| name.strip_prefix(function).is_some_and(|rest| ["", "f", "l"].contains(&rest));
        names.iter().filter(is_it).any(|name| !outline.defines(name))
    };
    HEADERS
        .iter()
        .filter(|(_, functions)| functions.split_whitespace().any(is_used))
        .map(|(header, _)| *header)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_of_the_library_lacks_its_header_unless_the_program_is_preprocessed() {
        let lacking = |text: &str| lacking_headers(&Outline::of(text.as_bytes()));
        assert_eq!(lacking("float floorf(float); int abs(int n) { return n; } int strlen;"), ["math.h"]);
        assert_eq!(lacking("#include <assert.h>\nlong long llroundl(long double);"), ["math.h"]);
        assert!(lacking("typedef long __off_t; int f(char *s) { return strlen(s); }").is_empty());
    }
}
