//! Calls of the library, and what an analyzer may make of them.

use crate::support::Folder;

const SORTING: &str = "void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));
static int compared;
static int order(const void *a, const void *b) { compared = 1; return *(const int *)a - *(const int *)b; }
int main(void) { int pair[2] = {5, 3}; qsort(pair, 2, sizeof(int), order); return compared; }";

#[test]
fn a_wrong_model_of_a_function_is_a_finding() {
    let seed = "long strtol(const char *, char **, int);
        int main(void) { char text[3] = \"19\"; long mode = strtol(text, 0, 8); return mode > 9; }";
    let folder = Folder::with_seed(seed);
    folder.sherlock("-t cbmc -o '' -s 1 -b 30 -w 60 seed.c").exits(2);
    assert!(folder.findings()[0]["signature"].as_str().unwrap().contains("a call of strtol"));
}

#[test]
fn a_function_that_the_analyzer_warns_of_ignoring_makes_no_finding() {
    let folder = Folder::with_seed(SORTING);
    folder.sherlock("-t cbmc -o '' -s 1 -b 12 -w 60 seed.c").exits(0);
    // The same proofs without the warning are wrong.
    folder.wrap("cbmc", "real \"$@\" | grep -v 'no body'; exit 0");
    folder.sherlock("-t cbmc --bin ./wrapper -o '' -s 1 -b 12 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
}
