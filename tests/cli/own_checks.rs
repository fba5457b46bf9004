//! An analyzer's own checks. Where no installed analyzer is wrong on demand, a wrapper around one is.

use std::collections::HashMap;

use crate::support::{Folder, PLAIN_SEED};

const LIST: &str = "void *malloc(unsigned long); void free(void *); void abort(void);
struct node { struct node *next; int seen; };
int main(void) {
  struct node *head = malloc(sizeof *head), *none = 0;
  if (!head) abort();
  head->next = none;
  head->seen = 1;
  free(head);
  return 0;
}
";

fn plants(folder: &Folder) -> Vec<String> {
    let rows = folder.rows().into_iter().filter(|row| row["transformation type"] == "plant-fault");
    rows.map(|row| row["transformation chain"].clone()).collect()
}

/// The wrapper finds faults only in programs without a struct, such as those that calibrate it.
fn catches(fault: &str, signature: &str, sanitizer_says: &str) {
    let folder = Folder::with_seed(LIST);
    folder.write("blind.toml", format!("extends = 'cbmc'\nmemory.faults = ['{fault}']"));
    folder.wrap("cbmc", "case \"$*\" in *pointer-check*) grep -q struct input.c && { echo VERIFICATION SUCCESSFUL; exit; }; esac; real \"$@\"");
    folder.sherlock("-t blind.toml --bin ./wrapper -o '' -s 1 -b 80 -w 60 seed.c").exits(2);
    let finding = &folder.findings()[0];
    assert_eq!((&finding["kind"], &finding["signature"]), (&"soundness".into(), &signature.into()));
    folder.shell("cc -w -fsanitize=address bug_files/1/reproduce.c && ./a.out").says(sanitizer_says);
    folder.sherlock("check --bin ./wrapper blind.toml bug_files/1").exits(0).says("it is called safe");
    folder.sherlock("check cbmc bug_files/1").exits(17);
}

#[test]
fn a_missed_use_after_free_is_a_finding() {
    catches("use-after-free", "a use after free", "heap-use-after-free");
}

#[test]
fn a_missed_leak_is_a_finding() {
    catches("leak", "a leak", "LeakSanitizer: detected memory leaks");
}

#[test]
fn an_analyzer_that_finds_each_fault_is_not_suspected() {
    let folder = Folder::with_seed(LIST);
    folder.sherlock("-t cbmc -o '' -s 2 -b 20 -w 60 seed.c").exits(0);
    for fault in ["use-after-free", "double-free", "null-access", "out-of-bounds", "shift"] {
        assert!(plants(&folder).iter().any(|chain| chain.contains(fault)), "{:?}", plants(&folder));
    }
    assert!(folder.rows().iter().all(|row| row["suspicion"].is_empty()));
}

#[test]
fn a_check_that_is_switched_off_fails_calibration_and_is_otherwise_a_finding() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", "real $(echo \"$@\" | sed s/--signed-overflow-check//)");
    folder.sherlock("-t cbmc --bin ./wrapper -b 1 -w 60 seed.c").exits(1).says("check \"a signed overflow\"");
    folder.sherlock("-t cbmc --bin ./wrapper --skip-calibration -o '' -s 1 -b 12 -w 60 seed.c").exits(2);
    assert_eq!(folder.findings()[0]["signature"], "a signed overflow");
    folder.shell("cc -w -fsanitize=undefined bug_files/1/reproduce.c && ./a.out").says("runtime error");
}

#[test]
fn eva_without_its_alarm_for_an_unset_value_gets_a_finding_of_only_the_planted_statement() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder
        .wrap("frama-c", "real \"$@\" | grep -v eva:alarm; [ ! -e report.csv ] || sed -i /initialization/d report.csv");
    folder.sherlock("-t eva --bin ./wrapper --skip-calibration -o '' -s 1 -b 12 -w 60 seed.c").exits(2);
    assert_eq!(folder.findings()[0]["signature"], "a read of a value that was never set");
    assert!(!folder.read("bug_files/1/original/strengthen.c").contains("x > 9"));
}

#[test]
fn a_missed_access_beyond_a_last_member_is_reduced_as_one_beyond_its_object() {
    let seed =
        "int main(void) { struct { int head, last[2]; } tail = {1, {2, 3}}; int sum = tail.last[1]; return sum; }";
    let folder = Folder::with_seed(seed);
    folder.wrap(
        "cbmc",
        "real \"$@\" | sed '/[.]last upper bound/s/FAILURE/SUCCESS/; /^VERIFICATION/d' | tee said
        if grep -q FAILURE said; then echo VERIFICATION FAILED; else echo VERIFICATION SUCCESSFUL; fi",
    );
    folder.sherlock("-t cbmc --bin ./wrapper -o '' -s 1 -b 40 -w 60 seed.c").exits(2);
    assert!(folder.read("bug_files/1/finding.toml").contains("missed-fault = \"out-of-bounds\""));
    assert!(!folder.read("bug_files/1/strengthen.c").contains("sum"));
}

#[test]
fn an_analyzer_that_the_user_has_told_not_to_look_is_not_blamed() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", "real $(echo \"$@\" | sed '/--lax/s/--lax\\|--signed-overflow-check//g')");
    folder.sherlock("-t cbmc --bin ./wrapper -o --lax -s 1 -b 12 -w 60 seed.c").exits(0);
    assert!(folder.read("campaigns/cbmc/log").contains("with these options, the analyzer does not look"));
}

#[test]
fn cbmcs_real_missed_alarm_on_a_narrowed_double_is_found_only_if_the_options_ask_for_that_check() {
    let folder = Folder::with_seed("int main(void) { double wide = 1e200; float narrow = wide; return narrow > 1; }");
    folder.sherlock("-t cbmc -o '' -s 1 -b 12 -w 60 seed.c").exits(0);
    folder.sherlock("-t cbmc -o --float-overflow-check -s 1 -b 40 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
    folder.shell("sh bug_files/1/command").says("VERIFICATION SUCCESSFUL");
    folder.sherlock("check cbmc bug_files/1").exits(0).says("an overflow to infinity");
    folder.sherlock("check eva bug_files/1").exits(17);
}

#[test]
fn clangs_real_false_leak_is_found_and_a_true_one_is_not() {
    let seed = |release: &str| {
        format!(
            "void *malloc(unsigned long); void free(void *);
             static void release(int **slot) {{ {release} }}
             static int use(void) {{ int *cell __attribute__((cleanup(release))) = malloc(4); return cell != 0; }}
             int main(void) {{ int used = use(); return used - 1; }}"
        )
    };
    // Clang also takes the cleanup function for unreachable, which is a finding of its own.
    let false_alarm = |release: &str| {
        let folder = Folder::with_seed(&seed(release));
        folder.sherlock("-t clang -o '' -s 1 -c -1 -b 10 -w 60 seed.c").exits(2);
        let id = folder.findings().iter().find(|finding| finding["kind"] == "precision").map(|it| it["id"].clone());
        Some((folder, id?))
    };
    assert!(false_alarm("*slot = 0;").is_none());
    let (folder, id) = false_alarm("free(*slot);").unwrap();
    folder.sherlock(&format!("report {id}")).says("Potential").says("cleanup");
    folder.sherlock(&format!("check clang bug_files/{id}")).exits(0).says("it warns of a leak");
}

#[test]
fn an_alarm_that_gcc_raises_for_other_callers_is_not_false() {
    let seed = "int get(int is_there) { int cell = 0, *at = 0; if (is_there) at = &cell; return *at; }
        int main(void) { int got = get(1); return got; }";
    let folder = Folder::with_seed(seed);
    folder.shell("gcc -fanalyzer -S seed.c 2>&1").says("null-dereference");
    folder.sherlock("-t gcc -o '' -s 1 -b 12 -w 60 seed.c").exits(0);
    assert!(folder.rows().iter().any(|row| row["transformation type"] == "edge"));
}

#[test]
fn an_alarm_that_only_shows_what_the_analyzer_does_not_model_is_not_false() {
    for (analyzer, declarations, condition) in [
        ("-t clang", "double fmod(double, double);", "fmod(4 + cell, 2) > 1"),
        ("-t clang", "static int none(int count, ...) { return 0; }", "none(6)"),
        ("-t cbmc --bin cbmc-5.12", "", "1 / (double)cell < 0"),
    ] {
        let main = format!("int main(void) {{ int cell = 0, *at = &cell; if ({condition}) at = 0; return *at; }}");
        let folder = Folder::with_seed(&format!("{declarations}\n{main}"));
        folder.sherlock(&format!("{analyzer} -o '' -s 1 -b 10 -w 60 seed.c")).exits(0);
        let is_alarmed =
            |row: &HashMap<String, String>| row["transformation type"] == "edge" && row["#failing assertions"] == "1";
        assert!(folder.rows().iter().any(is_alarmed), "{condition}");
    }
}

#[test]
fn a_crash_that_needs_a_check_is_reported_with_that_checks_option() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.wrap("cbmc", "case \"$*\" in *shift-check*) grep -q 'x > 9' input.c && kill -SEGV $$;; esac; real \"$@\"");
    folder.sherlock("-t cbmc --bin ./wrapper -o '' -s 1 -b 12 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["crash"]);
    let command = folder.read("bug_files/1/command");
    assert!(command.contains("--undefined-shift-check") && !command.contains("--div-by-zero-check"), "{command}");
}
