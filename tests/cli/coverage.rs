//! The analyzer's own coverage: counted, reported, kept and shared, and done without.

use serde_json::Value;

use crate::support::{Folder, PLAIN_SEED, wait_until};

/// An analyzer that knows nothing, and has a function for each of two words.
const TINY: &str = r#"#include <stdio.h>
#include <string.h>
int met;
void on_loop(void) { met++; }
void on_union(void) { met--; }
int main(void) {
  char line[4096];
  FILE *input = fopen("input.c", "r");
  for (int number = 1; input && fgets(line, sizeof line, input); number++) {
    if (strstr(line, "while")) on_loop();
    if (strstr(line, "union")) on_union();
    if (strstr(line, "ask(")) printf("%d unknown\n", number);
  }
}
"#;

const ADAPTER: &str = r#"name = "tiny"
program = "tiny"
arguments = [{ args = "{input}" }]
syntax = { assert = "ask({condition});", assume = "take({condition});", stop = "take(0)" }
output = { exit_codes = [0], verdicts = [{ pattern = '^(?<line>\d+) unknown', verdict = "unknown" }] }
"#;

const RUN: &str = "-t tiny.toml --bin ./tiny --skip-calibration --no-witnesses --coverage guide -j 1 -s 1 -w 60";
const LOOP_SEED: &str = "int main(void) {\n  int n = 3;\n  while (n > 0)\n    n--;\n  return n;\n}\n";
const UNION_SEED: &str = "int main(void) {\n  union { int n; } u = {1};\n  return u.n;\n}\n";

fn with_tiny_analyzer(compiler: &str) -> Folder {
    let folder = Folder::with_seed(LOOP_SEED);
    folder.write("tiny.c", TINY);
    folder.write("tiny.toml", ADAPTER);
    folder.shell(&format!("{compiler} tiny.c -o tiny")).exits(0);
    folder
}

fn corpus(folder: &Folder, campaign: &str) -> Vec<Value> {
    let text = std::fs::read(folder.path(format!("campaigns/{campaign}/coverage.json"))).unwrap_or_default();
    serde_json::from_slice::<Value>(&text).map_or(Vec::new(), |stored| stored["corpus"].as_array().unwrap().clone())
}

#[test]
fn what_was_never_reached_is_listed_until_a_later_run_reaches_it() {
    let folder = with_tiny_analyzer("gcc -g");
    folder.sherlock("coverage").exits(1).says("no campaign in . has recorded coverage");
    folder.sherlock(&format!("{RUN} -b 2 seed.c")).exits(0);
    let status = &folder.sherlock("whatsup --json").json()["campaigns"][0];
    let (seen, total) = (status["blocks_seen"].as_u64().unwrap(), status["blocks_total"].as_u64().unwrap());
    assert!(0 < seen && seen < total);
    folder.sherlock("whatsup").says(&format!("{seen}/{total} ("));
    assert!(!folder.sherlock("coverage tiny").exits(0).says("on_union").stdout.contains("on_loop"));
    folder.sherlock("coverage --lcov lines.info").exits(0);
    assert!(folder.read("lines.info").contains("tiny.c\nDA:4,1\nDA:5,0\n"));

    folder.write("union.c", UNION_SEED);
    folder.sherlock(&format!("{RUN} -b 2 union.c")).exits(0);
    assert!(!folder.sherlock("coverage").exits(0).stdout.contains("on_"));
    folder.sherlock(&format!("{RUN} -b 2 --fresh union.c")).exits(0);
    folder.sherlock("coverage").says("on_loop");
    folder.shell("gcc -O1 tiny.c -o tiny").exits(0);
    folder.sherlock("coverage").exits(0).says("has been rebuilt since");
    folder.sherlock("coverage other").exits(1).says("no campaign of `other`");
}

#[test]
fn blocks_are_counted_unasked_but_steer_only_on_request() {
    let folder = with_tiny_analyzer("gcc");
    folder.sherlock(&format!("{} -1 seed.c", RUN.replace("--coverage guide", ""))).exits(0);
    assert!(folder.count("tiny", "blocks_seen") > 0 && corpus(&folder, "tiny").is_empty());
    // What has only been counted must not keep a program out of the corpus.
    folder.write("copy.c", LOOP_SEED);
    folder.sherlock(&format!("{RUN} -1 copy.c")).exits(0);
    assert_eq!(corpus(&folder, "tiny").len(), 1);
}

#[test]
fn a_build_by_afl_gives_its_edges() {
    let folder = with_tiny_analyzer("afl-clang-fast -O0");
    let seen_after = |seed: &str| {
        folder.sherlock(&format!("{RUN} -b 2 {seed}")).exits(0);
        folder.count("tiny", "blocks_seen")
    };
    folder.write("union.c", UNION_SEED);
    let counts = ["seed.c", "seed.c", "union.c"].map(seen_after);
    assert!(0 < counts[0] && counts[0] == counts[1] && counts[1] < counts[2], "{counts:?}");
    assert!((counts[2]..100).contains(&folder.count("tiny", "blocks_total")));
    folder.sherlock("coverage").exits(0).says("AFL++");
}

#[test]
fn without_coverage_a_campaign_says_why_once_and_goes_on() {
    let folder = with_tiny_analyzer("gcc -static");
    let ran = folder.sherlock(&format!("{RUN} -b 3 seed.c")).exits(0).says("linked statically");
    assert_eq!(ran.stderr.matches("without coverage").count(), 1);
    assert_eq!(["iterations", "blocks_total"].map(|key| folder.count("tiny", key)), [3, 0]);
    assert!(!folder.sherlock(&format!("{RUN} -b 1 --coverage off seed.c")).exits(0).stderr.contains("coverage"));
    folder.sherlock(&format!("{RUN} --coverage some")).exits(1).says("`guide`, `measure`, `off`");
}

#[test]
fn the_corpus_outlasts_a_rebuild_and_other_tasks_borrow_from_it() {
    let folder = with_tiny_analyzer("gcc");
    folder.write("union.c", UNION_SEED);
    folder.sherlock(&format!("{RUN} -1 --task 0/2 union.c")).exits(0);
    let [kept] = &corpus(&folder, "tiny.0")[..] else { panic!() };
    let file = format!("campaigns/tiny.0/corpus/{}", kept["file"].as_str().unwrap());
    assert_eq!(folder.read(&file), UNION_SEED);
    let run_until = |task: &str, what: &str, condition: &dyn Fn() -> bool| {
        let mut run = folder.start(&format!("{RUN} -c --generate --fuel 1 --task {task} seed.c"));
        wait_until(what, condition);
        folder.sherlock("whatsup --stop").exits(0);
        run.0.wait().unwrap();
    };
    let mutants = |campaign| folder.status(campaign)["yields"]["mutate"]["iterations"].as_u64().unwrap_or(0);

    run_until("1/2", "it mutates", &|| mutants("tiny.1") > 0);
    assert!(corpus(&folder, "tiny.1").iter().any(|it| it["lender"] == "tiny.0" && it["file"] == kept["file"]));

    // Neither another build, nor a run that sees its blocks first, nor a damaged list may cost the program.
    let is_in_the_corpus = || {
        let programs = corpus(&folder, "tiny.0").into_iter().filter(|it| it["blocks"] != Value::Array(Vec::new()));
        let own = programs.filter(|it| it["lender"].is_null());
        own.map(|it| folder.read(format!("campaigns/tiny.0/corpus/{}", it["file"].as_str().unwrap())))
            .any(|text| text == UNION_SEED)
    };
    let mutate_again = || {
        let earlier = mutants("tiny.0");
        run_until("0/2", "it mutates", &|| mutants("tiny.0") > earlier);
    };
    folder.shell("gcc -O1 tiny.c -o tiny").exits(0);
    folder.sherlock(&format!("{RUN} -b 1 --task 0/2 union.c")).exits(0);
    assert!(!is_in_the_corpus());
    mutate_again();
    assert!(is_in_the_corpus());
    folder.write("campaigns/tiny.0/coverage.json", "{");
    folder.sherlock(&format!("{RUN} -b 1 --task 0/2 seed.c")).exits(0).says("passed over");
    assert_eq!(folder.read(&file), UNION_SEED);
}

#[test]
fn a_build_without_coverage_leaves_the_corpus_to_the_next() {
    let folder = with_tiny_analyzer("gcc");
    folder.write("union.c", UNION_SEED);
    folder.sherlock(&format!("{RUN} -1 union.c")).exits(0);
    let file = corpus(&folder, "tiny")[0]["file"].clone();
    folder.shell("gcc -O1 tiny.c -o next && gcc -static tiny.c -o tiny").exits(0);
    let mut run = folder.start(&format!("{RUN} -c seed.c"));
    wait_until("it runs without coverage", || folder.count("tiny", "blocks_total") == 0);
    folder.shell("mv next tiny").exits(0);
    wait_until("it has coverage again", || folder.count("tiny", "blocks_seen") > 0);
    folder.sherlock("whatsup --stop").exits(0);
    run.0.wait().unwrap();
    assert!(corpus(&folder, "tiny").iter().any(|program| program["file"] == file));
}

#[test]
fn real_analyzers_are_traced_and_answer_as_they_do_untraced() {
    let folder = Folder::with_seed(PLAIN_SEED);
    for analyzer in ["gcc", "clang", "eva", "goto-analyzer"] {
        let outcomes = ["measure", "off"].map(|mode| {
            let line =
                format!("-t {analyzer} -o '' -s 1 -b 3 -w 60 --skip-calibration --coverage {mode} --out {mode} seed.c");
            folder.sherlock(&line).exits(0);
            let rows = folder.read(format!("{mode}/out.csv"));
            Vec::from_iter(rows.lines().map(|row| row.split(',').take(10).collect::<String>()))
        });
        assert_eq!(outcomes[0], outcomes[1]);
    }
    for status in folder.sherlock("whatsup --json --out measure").json()["campaigns"].as_array().unwrap() {
        assert!(status["blocks_seen"].as_u64().unwrap() > 1000, "{status}");
    }
    folder.sherlock("coverage gcc --out measure").exits(0).says("ana::");
    // Clang's own file has none of the analyzer's blocks, which are in a library.
    folder.sherlock("coverage clang --out measure").exits(0).says("ento::");
}

#[test]
fn a_crash_on_a_mutant_becomes_a_finding() {
    let folder = with_tiny_analyzer("gcc");
    // No generated program has this word, but a mutation brings it in.
    folder.write("tiny.c", TINY.replace("\"union\")) on_union()", "\"helper1(\")) __builtin_trap()"));
    folder.shell("gcc tiny.c -o tiny").exits(0);
    folder.sherlock(&format!("{RUN} --generate --fuel 1 --until-bug seed.c")).exits(2);
    let hits: Vec<_> = folder.rows().into_iter().filter(|row| row["suspicion"] == "confirmed").collect();
    assert!(hits[0]["transformation type"] == "mutate" && hits[0]["directory"] == "corpus", "{hits:?}");
    assert_eq!(folder.kinds(), ["crash"]);
    assert!(folder.sherlock("report 1").exits(0).stdout.contains("helper1("));
}

#[test]
fn a_report_names_the_faulty_function_first() {
    let folder = with_tiny_analyzer("gcc");
    // A function of one block would tie with the block that calls it.
    let tiny = TINY.replace("met--;", "if (met >= 0) __builtin_trap();");
    let tiny = tiny.replace("int met;", "int met; void on_start(void) {}");
    folder.write("tiny.c", tiny.replace("char line[", "on_start(); char line["));
    folder.shell("gcc tiny.c -o tiny").exits(0);
    folder.write("union.c", UNION_SEED);
    folder.sherlock(&format!("{RUN} -b 2 union.c")).exits(2);
    let report = folder.sherlock("report 1").exits(0).stdout;
    assert!(report.contains("## Suspects: a guess") && report.contains("\n1. `on_union`\n"), "{report}");
    assert!(!report.contains("on_start"), "what every program runs is no suspect: {report}");
}

#[test]
fn an_option_that_crashes_on_every_program_is_no_finding_when_a_mutant_has_it_first() {
    let folder = with_tiny_analyzer("gcc");
    folder.write("tiny.toml", format!("{ADAPTER}option = [{{ choices = ['--lacking'], chance = 1.0 }}]\n"));
    folder.sherlock(&format!("{RUN} -1 seed.c")).exits(0);
    assert_eq!(corpus(&folder, "tiny")[0]["options"][0][0], "--lacking");
    // The next build first runs that program again, as a mutant.
    folder.write("tiny.c", TINY.replace("main(void) {", "main(int count) {\n  if (count > 2) __builtin_trap();"));
    folder.shell("gcc tiny.c -o tiny").exits(0);
    let mut run = folder.start(&format!("{RUN} -c --generate --fuel 1 seed.c"));
    wait_until("it mutates", || folder.status("tiny")["yields"]["mutate"]["iterations"].as_u64() > Some(0));
    folder.sherlock("whatsup --stop").exits(0);
    run.0.wait().unwrap();
    assert!(folder.read("campaigns/tiny/log").contains("`--lacking` is dropped"));
    assert!(folder.rows().iter().all(|row| row["outcome"] != "crashed"));
}
