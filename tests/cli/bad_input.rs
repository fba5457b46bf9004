//! Bad input stops a run at once, with its cause and exit 1.

use crate::support::{Folder, PLAIN_SEED};

#[test]
fn a_mistake_on_the_command_line_is_named_before_anything_is_written() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.write("empty/notes.txt", "");
    for (line, cause) in [
        ("", "name an analyzer with -t"),
        ("-t cmbc", "did you mean `cbmc`?"),
        ("-t cbmc --bin ./absent", "./absent was not found"),
        ("-t cbmc --bin /bin/true", "failed on a trivial program"),
        ("-t cbmc -o --no-such-option", "Unknown option: --no-such-option"),
        ("-t cbmc -o --stop-on-fail", "gave no verdict"),
        ("-t eva -o '-eva-slevel many'", "-eva-slevel"),
        ("-t cbmc -o \"'open\"", "missing closing quote"),
        ("-t cbmc absent.c", "cannot read the seed path absent.c"),
        ("-t cbmc empty", "holds no .c or .i file"),
        ("-t cbmc --time soon", "not a duration"),
        ("-t cbmc -b 0", "--budget"),
        ("-t cbmc --strategy best", "mt-vr"),
        ("-t cbmc --config absent.toml", "cannot read absent.toml"),
        ("summary --out absent", "absent does not exist"),
        ("plot", "unrecognized subcommand 'plot'"),
        ("summary empty", "write --out empty"),
        ("-t cbmc --baseline ./absent", "cannot use ./absent as the baseline"),
        ("-t cbmc --baseline cbmc@1", "cbmc@1 is not installed"),
        ("-t cbmc --baseline /bin/true", "as the baseline: it fails its calibration"),
        ("-t cbmc --fail-on slowdown", "needs a --baseline"),
        ("show 7", "there is no finding 7"),
    ] {
        folder.sherlock(line).exits(1).says(cause);
        assert!(!folder.path("out.csv").exists() && !folder.path("campaigns").exists(), "{line}");
    }
}

#[test]
fn a_mistake_in_the_configuration_is_named_with_its_line() {
    let folder = Folder::new();
    folder.write("sherlock.toml", "[[campaign]]\nanalyzer = 'gcc'\nsedes = 'x'\n");
    folder.sherlock("run").exits(1).says("sherlock.toml, line 3: unknown key `sedes`; did you mean `seeds`?");
}

#[test]
fn a_path_without_a_usable_seed_is_an_error() {
    let folder = Folder::with_seed("int main(void) { return }");
    folder.sherlock("-t cbmc seed.c").exits(1).says("no usable seed: seed.c: does not compile");
    folder.write("more/data.c", "int table[] = {1, 2};");
    folder.write("more/binary.c", b"\x7fELF\0\0");
    folder
        .sherlock("-t cbmc more")
        .exits(1)
        .says("has no function body")
        .says("holds NUL bytes")
        .says("no usable seed");
    folder.write("library.c", "int main(void); int f(int x) { return x; }");
    folder.sherlock("-t cbmc -1 library.c").exits(1).says("cbmc refuses it");
}

#[test]
fn one_bad_seed_in_a_folder_is_skipped_with_its_reason() {
    let folder = Folder::new();
    folder.write("seeds/good.c", PLAIN_SEED);
    folder.write("seeds/bad\u{1b}[31m.c", "int main(void) { return missing; }");
    let ran = folder.sherlock("-t cbmc -1 -b 3 seeds").exits(0).says("skipped seeds/bad").says("missing");
    assert!(!ran.stderr.contains('\u{1b}'));
    assert_eq!(folder.rows().len(), 3);

    let seeds = folder.sherlock("seeds --json seeds").exits(0).json();
    assert_eq!(
        (&seeds[0]["usable"], &seeds[0]["witnessed"], &seeds[0]["sites"]),
        (&false.into(), &false.into(), &0.into())
    );
    assert!(seeds[0]["reason"].as_str().unwrap().contains("missing"));
    assert_eq!(
        (&seeds[1]["path"], &seeds[1]["witnessed"], &seeds[1]["sites"]),
        (&"seeds/good.c".into(), &true.into(), &6.into())
    );
}

#[test]
fn a_folder_from_a_newer_release_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("bug_files/1/finding.toml", "format = 99\n");
    folder.sherlock("summary").exits(1).says("format 99, from a newer Sherlock");
}

#[test]
fn a_damaged_file_of_one_finding_hides_no_other_and_triage_mends_it() {
    let folder = Folder::with_clang_finding();
    folder.shell("cp -r bug_files/1 bug_files/2").exits(0);
    folder.write("bug_files/1/triage.toml", "label = 'reported'");
    folder.write("bug_files/2/triage.toml", "label = reported");
    folder.sherlock("summary").exits(0).says("reported").says("cannot read ./bug_files/2/triage.toml");
    folder.sherlock("triage 2 ignored").exits(0);
    assert_eq!(folder.findings().len(), 2);
}
