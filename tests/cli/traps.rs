//! Programs on which an analyzer rightly differs from a native run, or from itself. None is a bug.
//!
//! Each test also checks a sign that the trap was really sprung.

use crate::support::{CAST_SEED, Folder, INPUT, Ran};

#[track_caller]
fn finds_no_bug(analyzer: &str, options: &str, seed: &str) -> (Folder, Ran) {
    finds_no_bug_within(if analyzer == "eva" { 8 } else { 25 }, analyzer, options, seed)
}

#[track_caller]
fn finds_no_bug_within(budget: u32, analyzer: &str, options: &str, seed: &str) -> (Folder, Ran) {
    let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
    let ran = folder.sherlock(&format!("-t {analyzer} -o '{options}' -s 1 -b {budget} -w 60 seed.c")).exits(0);
    assert_eq!(folder.kinds(), [""; 0]);
    (folder, ran)
}

#[track_caller]
fn finds_no_bug_because(reason: &str, analyzer: &str, options: &str, seed: &str) {
    // Each time that the trap is sprung costs a reduction, and a few times are enough.
    let mut logs = [5, 25]
        .into_iter()
        .map(|budget| finds_no_bug_within(budget, analyzer, options, seed).0.read(format!("campaigns/{analyzer}/log")));
    assert!(logs.any(|log| log.contains(reason)), "no suspicion was dismissed for that");
}

#[test]
fn an_address_is_no_fact() {
    // CBMC numbers its objects in the top bits, which no real address has.
    let seed = "int main(void) { int x = 0; if ((unsigned long)&x >> 56) x = 1; else x = 2; return x; }";
    finds_no_bug_because("turns an address into a number", "cbmc", "", seed);
}

#[test]
fn the_order_of_evaluation_is_no_fact() {
    let seed = "int n; int bump(void) { return ++n; } int first(int a, int b) { return a; }
                int main(void) { int x = first(bump(), bump()) + (n + bump()); return x; }";
    // Eva evaluates arguments as gcc does, and the witnesses come from clang.
    finds_no_bug_because("dismissed", "eva", "", seed);
}

#[test]
fn an_order_of_evaluation_that_both_compilers_share_is_no_fact_either() {
    let seed = "int g = 10; int f(void) { g = 20; return 1; } int main(void) { int r = g - f(); return r; }";
    finds_no_bug_because("order of evaluation", "cbmc", "", seed);
}

#[test]
fn a_library_function_with_another_type_is_no_fact_and_reduction_makes_none() {
    // GCC fills each element, not each byte.
    let seed = |size: &str| {
        format!(
            "void *memset(void *, int, {size}); int main(void) {{ short a[6]; memset(a, 255, 12); int r = a[0]; return r; }}"
        )
    };
    finds_no_bug_because("library function with another type", "gcc", "", &seed("int"));
    let folder = Folder::with_seed(&seed("unsigned long"));
    folder.sherlock("-t gcc -o '' -s 1 -b 25 -w 60 seed.c").exits(2);
    assert!(folder.read("bug_files/1/input.c").contains("memset(void *, int, unsigned long);"));
}

#[test]
fn an_assertion_behind_one_that_has_failed_may_be_called_proved() {
    let folder = Folder::with_seed("int main(void) {\n  int x = 1;\n  x = 2;\n  return x;\n}\n");
    folder.wrap("cbmc", "real \"$@\" | awk '/: FAILURE$/ && seen++ { sub(/FAILURE$/, \"SUCCESS\") } 1'");
    folder.sherlock("-t cbmc --bin ./wrapper --skip-calibration -o '' -s 1 -b 1 -w 60 seed.c").exits(0);
    assert!(folder.read("campaigns/cbmc/log").contains("another assertion fails first"));
}

#[test]
fn the_version_of_c_is_no_fact() {
    let seed = "int main(void) { long version = __STDC_VERSION__; return version > 0; }";
    finds_no_bug_because("depends on the version of C", "clang", "-std=gnu17", seed);
}

#[test]
fn the_bytes_of_an_address_are_no_fact() {
    let seed = "int g; int main(void) { union { int *p; char b[8]; } u; u.p = &g; int r = u.b[7]; return r; }";
    finds_no_bug_because("turns an address into a number", "cbmc", "", seed);
}

#[test]
fn the_bits_of_a_nan_are_no_fact() {
    let seed = "int main(void) { float z = 0; union { float f; unsigned u; } v; v.f = z / z; unsigned r = v.u; return r > 0; }";
    finds_no_bug_because("bits of a NaN", "cbmc", "", seed);
}

#[test]
fn whether_equal_strings_share_memory_is_no_fact() {
    let seed = r#"int main(void) { const char *a = "abc", *b = "abc"; if (a == b) return 1; return 0; }"#;
    finds_no_bug_because("may or may not share memory", "clang", "", seed);
}

#[test]
fn a_function_that_clang_knows_by_its_name_rightly_ends_the_path() {
    let seed = "void panic(void) {} int main(void) { int x = 1; panic(); return x; }";
    finds_no_bug_because("depends on the name of a function", "clang", "", seed);
}

#[test]
fn what_only_the_library_does_gets_no_witnesses() {
    let seed = r#"int printf(const char *, ...); int main(void) { int n = 0; printf("abc%n", &n); return n; }"#;
    finds_no_bug_because("writes through %n", "cbmc", "", seed);
    let seed = "int g; __attribute__((destructor)) void bye(void) { g = 1; } int main(void) { return g; }";
    finds_no_bug_because("an attribute that analyzers ignore", "clang", "", seed);
}

#[test]
fn the_absolute_value_of_the_least_integer_is_no_witness() {
    let seed = "int abs(int); int main(void) { int x = -2147483647 - 1; int big = abs(x) >= 0; return big; }";
    finds_no_bug_because("absolute value of the least integer", "gcc", "", seed);
}

#[test]
fn a_broken_restrict_is_no_witness() {
    let seed = "int f(int *restrict a, int *restrict b) { *a = 1; *b = 2; int r = *a; return r; } int main(void) { int x; return f(&x, &x); }";
    let folder = Folder::with_seed(seed);
    folder.sherlock("-t gcc -o -O2 -s 1 -b 6 -w 60 seed.c").exits(0);
    assert!(folder.read("campaigns/gcc/log").contains("promise of a `restrict`"));
}

#[test]
fn a_breach_of_strict_aliasing_is_not_held_against_gcc() {
    let seed = "int f(int *i, float *p) { *i = 1; *p = 0; int r = *i; return r; } int main(void) { int x; return f(&x, (void *)&x); }";
    let folder = Folder::with_seed(seed);
    folder.sherlock("-t gcc -o -O2 -s 1 -b 25 -c -w 60 seed.c");
    assert!(
        folder.rows().iter().all(|row| row["outcome"] == "complete") && !folder.kinds().contains(&"soundness".into())
    );
}

#[test]
fn padding_is_no_fact() {
    let seed = "struct s { char c; int i; }; int main(void) { struct s v = {1, 2}; int pad = ((char *)&v)[1] == 0; return pad; }";
    let (folder, _) = finds_no_bug("cbmc", "", seed);
    assert!(folder.rows().iter().all(|row| row["outcome"] == "complete"));
}

#[test]
fn the_clock_is_no_fact() {
    finds_no_bug_because(
        "it uses `time`",
        "cbmc",
        "",
        "long time(long *); int main(void) { long now = 0; time(&now); return now > 5; }",
    );
}

#[test]
fn code_after_an_uninitialised_read_is_rightly_dead_for_eva() {
    finds_no_bug_because("own alarms", "eva", "", "int main(void) { int x; int y = x; int z = 1; return z; }");
}

#[test]
fn code_after_a_dangling_pointer_is_rightly_dead_for_eva() {
    let seed = "#include <stdlib.h>\nint main(void) {\n int *p = malloc(4);\n if (!p) exit(0);\n free(p);\n int y = p != 0;\n return y;\n}";
    finds_no_bug_because("own alarms", "eva", "", seed);
}

#[test]
fn code_after_a_core_warning_is_rightly_dead_for_clang() {
    finds_no_bug_because("own alarms", "clang", "", "int main(void) { int x; int y = x; int z = 1; return z; }");
}

#[test]
fn a_branch_on_unwritten_memory_is_caught_by_memory_sanitizer() {
    let seed = "int main(void) { int a[2], y = 1; a[0] = 0; if (a[1] != 7) y = 2; return y; }";
    finds_no_bug_because("MemorySanitizer", "eva", "", seed);
}

#[test]
fn infinities_and_nan_are_defined_for_eva() {
    let (folder, _) = finds_no_bug(
        "eva",
        "",
        "int main(void) { double big = 1e308; double inf = big * 10; double nan = inf - inf; return nan != nan; }",
    );
    assert!(folder.rows().iter().all(|row| row["outcome"] == "complete" && row["suspicion"].is_empty()));
}

#[test]
fn an_approximated_library_function_gets_no_witnesses() {
    finds_no_bug_because(
        "it uses `sin`",
        "cbmc",
        "",
        "double sin(double); int main(void) { double s = sin(0.5); return s > 0; }",
    );
}

#[test]
fn which_comparisons_qsort_makes_is_no_fact() {
    let seed = "void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));
                int by_size(const void *a, const void *b) { return *(int *)a - *(int *)b; }
                int main(void) { int a[2] = {2, 1}; qsort(a, 2, sizeof *a, by_size); return a[0]; }";
    let (folder, _) = finds_no_bug_within(2, "eva", "", seed);
    assert!(folder.rows().iter().all(|row| row["outcome"] == "complete" && row["suspicion"].is_empty()));
}

#[test]
fn a_seed_that_cannot_run_still_gets_the_pair_oracles() {
    let threads = "#include <pthread.h>\nint g; void *run(void *unused) { g = 1; return 0; }
                   int main(void) { pthread_t t; pthread_create(&t, 0, run, 0); return g; }";
    for (analyzer, seed, reason) in
        [("cbmc", threads, "starts threads"), ("gcc", "int main(void); int f(int x) { return x; }", "has no main")]
    {
        let (folder, ran) = finds_no_bug(analyzer, "", seed);
        ran.says(reason);
        assert!(
            folder.rows().iter().any(|row| row["transformation type"] == "strengthen" && row["PASS/FAIL"] == "PASS")
        );
    }
}

#[test]
fn a_seeds_own_checks_mean_the_same_on_both_sides() {
    let seed = "#include <assert.h>\nvoid reach_error(void), __VERIFIER_assume(int); extern void __VERIFIER_error();
        int main(void) { int x = __VERIFIER_nondet_int(); __goblint_check(x != 0); __VERIFIER_assume(x >= 0);
          if (x == 1) __VERIFIER_error(); if (x == 2) reach_error(); __VERIFIER_assert(x != 3); assert(x != 4); return x; }"
        .replace("reach_error(void), __VERIFIER_assume(int);", "reach_error(void); void __VERIFIER_assume(int);");
    for analyzer in ["cbmc", "goto-analyzer", "eva", "clang", "gcc"] {
        let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
        let ran = folder.sherlock(&format!("-t {analyzer} -o '' -s 1 -b 1 -w 60 seed.c")).exits(0);
        assert!(!ran.stderr.contains("no witnesses"), "{}", ran.stderr);
        assert_eq!(
            (&folder.rows()[0]["outcome"][..], &folder.rows()[0]["suspicion"][..]),
            ("complete", ""),
            "{analyzer}"
        );
    }
    finds_no_bug("cbmc", "", &seed);
}

#[test]
fn a_counterexample_that_does_not_replay_is_not_reported() {
    let seed = "int minus(int a, int b) { return (a & 255) - (b & 15); }
                int main(void) { int unused = __VERIFIER_nondet_int(); int d = minus(__VERIFIER_nondet_int(), __VERIFIER_nondet_int()); return d; }";
    let (folder, _) = finds_no_bug("cbmc", "--slice-formula", seed);
    let rows = Vec::from_iter(folder.rows().into_iter().filter(|row| row["transformation type"] != "edge"));
    assert!(rows.iter().all(|row| row["#failing assertions"] != "0" && row["suspicion"].is_empty()));
}

#[test]
fn a_proof_within_a_bound_is_no_proof() {
    let seed = "int main(void) { int i = 0; while (i < 20) i++; return i; }";
    let (folder, _) = finds_no_bug("cbmc", "--unwind 3", seed);
    assert!(folder.rows().iter().any(|row| row["outcome"] == "bounded" && row["transformation type"] != "init"));
    let (folder, _) = finds_no_bug("clang", "-Xclang -analyzer-max-loop -Xclang 3", seed);
    assert!(folder.rows().iter().all(|row| row["outcome"] == "gave up"));
}

#[test]
fn recursion_beyond_gccs_silent_limit_gets_no_witnesses() {
    let folder =
        Folder::with_seed("int down(int n) { return n ? down(n - 1) : 0; } int main(void) { return down(5); }");
    folder.sherlock("-t gcc -o '' -s 1 -b 1 seed.c").exits(0).says("Recursion");
}

#[test]
fn widening_is_an_imprecision_which_is_kept_but_is_no_bug() {
    let folder = Folder::new();
    let program = |assumption: &str| {
        format!(
            "{INPUT}int main(void) {{\nint n = 1000, x = __VERIFIER_nondet_int();\nif (x < 0 || x > n) return 0;\n{assumption}\n\
                 while (__VERIFIER_nondet_int()) if (x != n) x++;\n__VERIFIER_assert(x <= n);\n}}\n"
        )
    };
    folder.write("pair/initial.c", program(""));
    folder.write("pair/strengthen.c", program("__VERIFIER_assume(x == 0);"));
    folder.sherlock("check eva pair").exits(0).says("is proved in the first and not proved in the second");

    // A campaign meets the same in an inexact CBMC that loses its proofs after a loop and an assumption.
    let folder = Folder::with_seed(&format!(
        "{INPUT}int main(void) {{ int x = 1; while (__VERIFIER_nondet_int()) x = 1; return x; }}"
    ));
    // The real one also crashes on an assumption that is false. The pipe and the lost error output hide that.
    folder.wrap(
        "goto-analyzer",
        "if grep -q while input.c && grep -q 'assume(.*x' input.c; then edit='s/: SUCCESS.*/: UNKNOWN/'; fi
         real \"$@\" 2>/dev/null | sed \"$edit\"",
    );
    folder
        .sherlock("-t goto-analyzer --bin ./wrapper --skip-calibration -o --constants -s 1 -b 20 -w 60 seed.c")
        .exits(0);
    assert_eq!(folder.rows().len(), 20, "it stops no run");
    assert!(
        !folder.kinds().is_empty() && folder.kinds().iter().all(|kind| kind == "imprecision"),
        "{:?}",
        folder.kinds()
    );
    assert_eq!(folder.sherlock("summary --json").json(), serde_json::json!([]));
}

#[test]
fn options_that_are_unsound_by_design_are_named_once_and_leave_witnesses_out() {
    for (options, seed) in [
        ("--partial-loops --unwind 2", "int main(void) { int i = 0; while (i < 9) i++; return i; }"),
        ("--LLP64", "int main(void) { unsigned long size = sizeof(long); return size; }"),
        ("--unsigned-char", "int main(void) { char c = -1; int i = c; return i; }"),
        ("--depth 12", "int main(void) { int i = 0; while (i < 9) i++; return i; }"),
    ] {
        let (_, ran) = finds_no_bug("cbmc", options, seed);
        assert_eq!(ran.stderr.matches("unsound by design").count(), 1, "{options}");
    }
}

#[test]
fn a_constant_from_an_analyzers_own_headers_is_no_fact() {
    let seed = "#include <stdlib.h>\nint main(void) { int big = 0; if (RAND_MAX > 40000) big = 1; return big; }";
    finds_no_bug_because("headers", "eva", "", seed);
}

#[test]
fn an_annotation_that_only_the_analyzer_obeys_is_no_fact_and_hides_no_other_bug() {
    let seed =
        "int main(void) {\n int n = __VERIFIER_nondet_int();\n //@ admit n > 0;\n if (n <= 0) n = 1;\n return n;\n}";
    finds_no_bug_because("annotation", "eva", "", seed);
    Folder::with_clang_finding_in(&CAST_SEED.replace("  signed char", "  //@ assert wide > 0;\n  signed char"));
}

#[test]
fn the_rest_of_a_union_is_no_fact() {
    // Every native build agrees on this comparison, whether it leaves zeros or a pattern there.
    let seed = "union u { char c; int i; }; int get(void) { union u v = {0}; return v.i <= 0; }
                int main(void) { int n = get(); return n; }";
    finds_no_bug_because("bytes of a union", "cbmc", "", seed);
}

#[test]
fn a_limit_that_the_analyzer_declares_is_kept_as_doubted_and_is_no_bug() {
    let write = "int main(void) { int a = 1; *&a = 0; return a; }";
    let sort = "void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));
                int seen; int order(const void *a, const void *b) { seen = 1; return 0; }
                int main(void) { int a[2] = {0}; qsort(a, 2, 4, order); return seen; }";
    let ignored = "enum e { A }; int main(void) { enum e a = __VERIFIER_nondet_int(); int b = a == 0.0f; return b; }";
    for (analyzer, options, budget, seed, reason) in [
        ("goto-analyzer", "--intervals", 4, write, "unsound for pointers"),
        ("eva", "", 8, sort, "the comparison function has effects"),
        ("cbmc", "", 6, ignored, "ignores an expression"),
    ] {
        let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
        folder.sherlock(&format!("-t {analyzer} -o '{options}' -s 1 -b {budget} -w 60 seed.c")).exits(0);
        folder.sherlock("summary").says("No bugs found.");
        folder.sherlock("summary --all").says("Kept as doubted").says(reason);
        folder.sherlock("show 1").says("has declared this limit");
    }
}

#[test]
fn a_true_bug_that_only_resembles_a_trap_is_found() {
    let nan = "int main(void) { union { unsigned n; float f; } u = {0x7fc00000}; float f = u.f; int same = f == f; return same; }";
    let row = "int main(void) { int m[2][2] = {{0, 0}, {0, 0}}; int *row = m[1]; row[1] = 1; int out = m[1][1]; return out; }";
    let every_element = "--vsd --vsd-pointers constants --vsd-arrays every-element";
    for (analyzer, options, seed) in [("gcc", "", nan), ("goto-analyzer", every_element, row)] {
        Folder::with_seed(seed).sherlock(&format!("-t {analyzer} -o '{options}' -s 1 -b 25 -w 60 seed.c")).exits(2);
    }
}
