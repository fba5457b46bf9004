//! Calls of the library, and what an analyzer may make of them.

use crate::support::Folder;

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
    let folder = Folder::with_seed(
        "double frexp(double, int *);
         int main(void) { int exponent = 0; frexp(8.0, &exponent); return exponent > 9; }",
    );
    folder.sherlock("-t cbmc -o '' -s 1 -b 12 -w 60 seed.c").exits(0);
    // The same proofs without the warning are wrong.
    folder.wrap("cbmc", "real \"$@\" | grep -v 'no body'; exit 0");
    folder.sherlock("-t cbmc --bin ./wrapper -o '' -s 1 -b 12 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
}

#[test]
fn a_warning_that_an_option_hides_still_counts() {
    let folder = Folder::with_seed("int main(void) { int odd = __builtin_parityll(1); return odd > 1; }");
    folder.sherlock("-t cbmc -o --reachability-slice-fb -s 1 -b 20 -w 60 seed.c").exits(0);
    assert!(folder.read("campaigns/cbmc/log").contains("ignores a function: __builtin_parityll"));
}

#[test]
fn a_warning_that_may_be_hidden_counts_if_the_analyzer_does_not_answer_without_the_option() {
    let folder = Folder::with_seed("int main(void) { int odd = __builtin_parityll(1); return odd > 1; }");
    folder.wrap("cbmc", "case \"$*\" in *slice*) ;; *) grep -qs parityll input.c && { echo Out of memory; exit 6; };; esac; real \"$@\"");
    folder.sherlock("-t cbmc --bin ./wrapper -o --reachability-slice-fb -s 1 -b 20 -w 60 seed.c").exits(0);
    assert!(folder.read("campaigns/cbmc/log").contains("does not say whether it ignores"));
}

#[test]
fn a_program_without_calls_needs_no_answer_without_the_option() {
    let seed =
        "int __VERIFIER_nondet_int(void); int main(void) { int marker = __VERIFIER_nondet_int(); return marker > 9; }";
    let folder = Folder::with_seed(seed);
    let proves_all = "real \"$@\" | sed 's/FAILURE$/SUCCESS/; s/VERIFICATION FAILED/VERIFICATION SUCCESSFUL/'";
    let script =
        format!("case \"$*\" in *slice*) {proves_all}; exit;; esac; grep -qs marker input.c && exit 6; real \"$@\"");
    folder.wrap("cbmc", &script);
    folder
        .sherlock("-t cbmc --bin ./wrapper --skip-calibration -o --reachability-slice-fb -s 1 -b 20 -w 60 seed.c")
        .exits(2);
    assert_eq!(folder.findings()[0]["kind"], "soundness");
}
