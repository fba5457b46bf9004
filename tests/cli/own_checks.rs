//! Planted memory faults. No installed analyzer misses one on demand, so a wrapper around CBMC does.

use crate::support::Folder;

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
    folder.sherlock("-t cbmc -o '' -s 1 -b 100 -w 60 seed.c").exits(0);
    for fault in ["use-after-free", "double-free", "null-access", "out-of-bounds", "leak"] {
        assert!(plants(&folder).contains(&fault.to_owned()), "{:?}", plants(&folder));
    }
}

#[test]
fn an_analyzer_that_was_told_not_to_look_is_not_blamed() {
    let folder = Folder::with_seed(LIST);
    folder.write("frees.toml", "extends = 'cbmc'\nmemory.faults = ['double-free']");
    folder.sherlock("-t frees.toml -o --no-built-in-assertions -s 1 -b 30 -w 60 seed.c").exits(0);
    assert!(folder.read("campaigns/cbmc/log").contains("with these options, the analyzer does not look"));
}
