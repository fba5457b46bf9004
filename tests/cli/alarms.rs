//! False alarms of an exact analyzer, and refutations that only look like one.

use crate::support::{Folder, INPUT};

#[test]
fn cbmcs_real_false_alarm_is_reported_on_a_closed_program() {
    // CBMC loses the value of a local whose block is entered again from two places.
    let seed = "int main(void) { int sum = 0, round = 0;
        top: { int step = 3; if (round) goto end; round = 1;
               if (__VERIFIER_nondet_int() > 7) { sum = step; goto top; } sum = step + 1; goto top; }
        end: return sum; }";
    let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
    folder.sherlock("-t cbmc -o '' -s 1 -b 200 -w 60 seed.c").exits(2);
    let finding = &folder.findings()[0];
    assert!(
        finding["kind"] == "precision" && finding["signature"].as_str().unwrap().starts_with("a false alarm"),
        "{finding}"
    );
    folder.shell("sh bug_files/1/command").says("question: FAILURE");
    folder.shell("cc -w -fsanitize=address,undefined bug_files/1/reproduce.c && ./a.out").exits(0);
    assert!(folder.read("bug_files/1/strengthen.c").contains("__VERIFIER_assume(value >= only)"));
    folder.sherlock("check cbmc bug_files/1").exits(0).says("cannot fail, but it is refuted");
}

#[test]
fn a_counterexample_that_does_not_replay_is_only_a_suspicion() {
    // The slice drops inputs from the trace, and the two calls may come in either order.
    let seed = "int less(int a, int b) { return a < b; }
        int main(void) { int gate = __VERIFIER_nondet_int(); if (gate * 3u != 70001u) return 0;
                         int x = less(__VERIFIER_nondet_int(), __VERIFIER_nondet_int()); return x; }";
    let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
    folder.sherlock("-t cbmc -o --slice-formula -s 1 -b 60 -w 60 seed.c").exits(0);
    assert!(folder.rows().iter().any(|row| row["transformation type"] == "replay"));
}

#[test]
fn a_counterexample_that_replays_becomes_a_witness() {
    // No search for inputs passes this test, and behind it lies a wrong proof: CBMC takes the enum for signed.
    let seed = "enum side { LEFT }; int main(void) { unsigned key = __VERIFIER_nondet_int();
        if (key * 2654435761u != 123456789u) return 0; enum side s = LEFT; long below = s - 1; return below > 0; }";
    let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
    assert_eq!(folder.sherlock("seeds --json seed.c").json()[0]["sites_reached"], 3);
    folder.sherlock("-t cbmc -o '' -s 1 -b 400 -w 60 seed.c").exits(2);
    assert!(folder.rows().iter().any(|row| row["transformation type"] == "replay"));
    assert_eq!(folder.findings()[0]["signature"].as_str().map(|it| it.ends_with("an enum")), Some(true));
}

#[test]
fn an_allocation_that_may_fail_makes_no_false_alarm() {
    let folder =
        Folder::with_seed("void *malloc(unsigned long); int main(void) { int got = malloc(1) != 0; return got - 1; }");
    folder.sherlock("-t cbmc -o '--malloc-may-fail --malloc-fail-null' -s 1 -b 20 -w 60 seed.c").exits(0);
    assert!(folder.read("campaigns/cbmc/log").contains("if an allocation fails"));
}

#[test]
fn a_seeds_own_idea_of_an_assumption_does_not_unpin_its_inputs() {
    let seed = "void __VERIFIER_assume(int c) {}\nint main(void) { int x = __VERIFIER_nondet_int(); return x; }";
    let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
    folder.sherlock("-t cbmc -o '' -s 1 -b 20 -w 60 seed.c").exits(0);
    let rows = folder.rows();
    assert!(
        rows.iter().any(|row| row["transformation type"] == "close")
            && rows.iter().all(|row| row["suspicion"].is_empty())
    );
}

#[test]
fn an_assertion_that_is_proved_in_only_one_of_its_forms_is_a_contradiction() {
    let folder = Folder::with_seed(&format!("{INPUT}int main(void) {{ int one = 1; return one; }}"));
    folder.wrap(
        "cbmc",
        "if grep -q '(long)one' input.c; then real \"$@\" | sed 's/: SUCCESS$/: FAILURE/'; else real \"$@\"; fi",
    );
    folder.write("inexact.toml", "extends = 'cbmc'\nexact = false");
    folder.sherlock("-t inexact.toml --bin ./wrapper -o '' -s 1 -b 400 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["precision"]);
}

#[test]
fn a_wrong_proof_behind_an_alarm_that_has_nothing_to_do_with_it_is_found() {
    // Eva cannot tell that the index is 0, and gets the size of the joined literals wrong.
    let seed = r#"int main(void) { unsigned in = __VERIFIER_nondet_int(), cells[2] = {0};
        cells[in - in] = 1;
        unsigned size = sizeof(L"a" "b");
        return size; }"#;
    // In some of these runs a question names the array or the index, so that a slice keeps the alarm.
    for random_seed in 1..=3 {
        let folder = Folder::with_seed(&format!("{INPUT}{seed}"));
        folder.sherlock(&format!("-t eva -o '' -s {random_seed} -b 12 -w 60 seed.c")).exits(2);
        assert!(folder.read("bug_files/1/strengthen.c").contains("sizeof"));
    }
}

#[test]
fn an_input_of_type_bool_raises_no_alarm_of_evas() {
    let seed = "_Bool __VERIFIER_nondet_bool(void); int main(void) { _Bool in = __VERIFIER_nondet_bool(); return in; }";
    let folder = Folder::with_seed(seed);
    folder.wrap("frama-c", &format!("real \"$@\" | tee -a {}", folder.path("said").display()));
    folder.sherlock("-t eva --bin ./wrapper --skip-calibration -o '' -s 1 -b 2 -w 60 seed.c").exits(0);
    let said = folder.read("said");
    assert!(said.contains("__VERIFIER_nondet_bool") && !said.contains("trap representation"), "{said}");
}
