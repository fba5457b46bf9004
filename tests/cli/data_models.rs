//! ILP32, as an option or a task asks for it.

use crate::support::Folder;

#[test]
fn cbmcs_real_wrong_layout_under_32_bits_is_confirmed_by_a_32_bit_run() {
    let seed = "struct stamp { char zone; long long ticks; };
        int main(void) { struct stamp now = {0, 0}; unsigned bytes = sizeof now; return bytes > 99; }";
    let folder = Folder::with_seed(seed);
    folder.sherlock("-t cbmc -o --32 -s 1 -b 12 -w 60 seed.c").exits(2);
    assert_eq!(folder.kinds(), ["soundness"]);
    folder.sherlock("show 1").says("--32");
    assert!(folder.read("bug_files/1/report.md").contains("`cc -m32 "));
    folder.shell("cc -w -m32 bug_files/1/reproduce.c && ./a.out 2>&1").says("Assertion");
    folder.sherlock("check eva bug_files/1").exits(17);
}

#[test]
fn a_task_is_run_and_asked_about_in_its_own_data_model() {
    let folder = Folder::new();
    let program = "unsigned long __VERIFIER_nondet_ulong(void); long long __VERIFIER_nondet_longlong(void);
        int main(void) {
          unsigned long top = 4294967295UL, any = __VERIFIER_nondet_ulong();
          long long wide = __VERIFIER_nondet_longlong();
          long less = -1;
          top++;
          if (top == 0)
            less = any > 7 && wide > 7;
          return less;
        }";
    folder.write("task.c", program);
    folder.write("task.yml", "input_files: task.c\noptions:\n  data_model: ILP32\n");
    let reached = |path: &str| folder.sherlock(&format!("seeds --json {path}")).json()[0]["sites_reached"].as_u64();
    assert!(reached("task.yml") > reached("task.c"));
    folder.sherlock("-t cbmc -s 1 -b 15 -w 60 task.yml").exits(0);
    assert!(folder.rows().iter().all(|row| row["options"].contains("--32") && row["suspicion"].is_empty()));
    assert!(folder.count("cbmc", "verdicts") > 100);
}
