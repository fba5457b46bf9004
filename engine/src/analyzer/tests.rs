//! Each adapter against its real analyzer, on programs with known answers.

use super::*;
use crate::process::Ending;
use crate::testing::rng;

const LIMIT: Duration = Duration::from_secs(120);
const INPUT: &str = "int __VERIFIER_nondet_int(void); int g;\n";

fn open(name: &str) -> Analyzer {
    let (adapter, bin) = if name == "cbmc-5.12" { ("cbmc", Some(Path::new(name))) } else { (name, None) };
    Analyzer::open(Adapter::find(adapter).unwrap(), bin, &Context::default()).unwrap()
}

fn listing(marked: &str) -> Listing {
    Listing::marked(&format!("{INPUT}{marked}"))
}

fn ask(analyzer: &Analyzer, setting: &Setting, marked: &str) -> Reply {
    analyzer.ask(&listing(marked), setting, true, LIMIT, &Context::default()).unwrap().reply
}

fn precise(analyzer: &Analyzer) -> Setting {
    let options = if analyzer.name() == "goto-analyzer" {
        "--vsd --vsd-values intervals --recursive-interprocedural"
    } else {
        ""
    };
    Setting::fixed(shell_words::split(options).unwrap())
}

/// For each assertion: `+` proved, `-` not proved, `?` no verdict. `None` without a complete answer.
fn proofs(analyzer: &Analyzer, marked: &str) -> Option<String> {
    proofs_within(LIMIT, analyzer, marked)
}

fn proofs_within(limit: Duration, analyzer: &Analyzer, marked: &str) -> Option<String> {
    let exec = analyzer.ask(&listing(marked), &precise(analyzer), true, limit, &Context::default()).unwrap();
    let Reply::Answered(answer) = exec.reply else { return None };
    let signs = listing(marked)
        .assertions()
        .map(|(_, id)| answer.proves(id).map_or('?', |proved| if proved { '+' } else { '-' }))
        .collect();
    (answer.scope == Scope::Complete).then_some(signs)
}

fn reads_known_answers(name: &str) {
    let analyzer = open(name);
    assert!(analyzer.version.starts_with(char::is_numeric), "{}", analyzer.version);
    let main = |body: &str| format!("int main(void) {{ int x = __VERIFIER_nondet_int(), one = 1; {body} return 0; }}");
    let check =
        |body: &str, expected: &str| assert_eq!(proofs(&analyzer, &main(body)).as_deref(), Some(expected), "{body}");
    check("@one == 1@ @x != 5@ @x != 5@ @0@ @one > 0@", "+---+");
    check("g = 7; @x > 0@ @g == 7@ @g == 8@", "-+-");
    check("@x > 3@ @assume x > 3@ @x > 3@ @x > 4@", "-+-");
    check("if (one == 2) { @0@ }", if name == "gcc" { "?" } else { "+" });
    check(&"@one == 1@ @x != 5@".repeat(40), &"+-".repeat(40));

    // False from the 51st iteration on: a complete answer must not prove it. goto-analyzer never ends.
    let unfinished = proofs_within(LIMIT / 12, &analyzer, &main("int i = 0; while (i < x) { @i < 50@ i++; }"));
    assert_ne!(unfinished.as_deref(), Some("+"));
    assert_eq!(ask(&analyzer, &precise(&analyzer), "int main(void) { @0@ return }"), Reply::Refused);
    let wrong = Setting::fixed(vec!["--no-such-option".into()]);
    let flaw = analyzer.try_options(&wrong, true, LIMIT, &Context::default()).unwrap().unwrap_err();
    assert!(flaw.problem.matches("--no-such-option").count() >= 2, "{flaw:?}");
}

/// The options of a random setting go together, and each choice is accepted at least once.
fn accepts_its_random_options(name: &str) {
    let (analyzer, mut rng) = (open(name), rng(1));
    let choices = analyzer.available_options.iter().flat_map(|&index| &analyzer.adapter.options[index].choices);
    let mut untried: Vec<&Vec<String>> = choices.map(|choice| &choice.0).collect();
    while let Some(wanted) = untried.last().copied() {
        let settings = std::iter::repeat_with(|| analyzer.random_setting(&mut rng))
            .filter(|setting| setting.options.contains(wanted));
        let news = |setting: &Setting| untried.iter().filter(|choice| setting.options.contains(choice)).count();
        let setting = settings.take(10).max_by_key(news).unwrap();
        assert!(!analyzer.is_unsound_by_design(&setting), "{setting:?}");
        let reply = ask(&analyzer, &setting, "int main(void) { int x = __VERIFIER_nondet_int(); @x != 5@ return 0; }");
        assert!(matches!(&reply, Reply::Answered(answer) if answer.proves(0) == Some(false)), "{setting:?}: {reply:?}");
        untried.retain(|choice| !setting.options.contains(choice));
    }
}

macro_rules! adapter_tests {
    ($($module:ident: $name:literal),*) => {$(
        mod $module {
            #[test]
            fn reads_known_answers() {
                super::reads_known_answers($name);
            }

            #[test]
            fn accepts_its_random_options() {
                super::accepts_its_random_options($name);
            }
        }
    )*};
}

adapter_tests!(cbmc: "cbmc", cbmc_5: "cbmc-5.12", goto_analyzer: "goto-analyzer", eva: "eva", clang: "clang", gcc: "gcc");

#[test]
fn clangs_silence_in_a_call_that_it_may_not_enter_is_no_proof() {
    let variadic = "int f(int n, ...) { @0@ return n; } int main(void) { f(1, 2); @g == g@ return 0; }";
    assert_eq!(proofs(&open("clang"), variadic).unwrap(), "?+");
}

#[test]
fn an_alarm_on_an_assertion_voids_it_and_one_elsewhere_is_kept_unless_the_sanitizers_cover_it() {
    let (eva, program) =
        (open("eva"), "int main(void) { int x = __VERIFIER_nondet_int(), u;\n@x + 1 > x@ x++;\nx = u;\n@0@ }");
    let Reply::Answered(answer) = ask(&eva, &precise(&eva), program) else { panic!() };
    assert_eq!(answer.verdicts, [(1, Verdict::Unreachable)].into());
    assert_eq!(answer.alarms.iter().map(|alarm| alarm.line).collect::<Vec<_>>(), [Some(4)]);
}

#[test]
fn a_real_crash_is_named_by_its_place_and_reason() {
    let analyzer = open("goto-analyzer");
    let reply = ask(
        &analyzer,
        &precise(&analyzer),
        "int main(void) { int x = __VERIFIER_nondet_int(); @assume x > 0@ float f = x; @f > 0@ }",
    );
    assert_eq!(reply, Reply::Crashed("abstract_environment.cpp: assign: Assignment types must match".into()));
}

#[test]
fn only_a_fault_of_its_own_is_a_crash() {
    let adapter = Adapter::find("cbmc").unwrap();
    let read = |ending, output| answer::read(&adapter.output, ending, output, &input::Lines::default());
    assert_eq!(read(Ending::Signalled(libc::SIGSEGV), ""), Reply::Crashed("killed by SIGSEGV".into()));
    assert_eq!(read(Ending::Exited(128 + libc::SIGSEGV), ""), Reply::Crashed("killed by SIGSEGV".into()));
    assert_eq!(read(Ending::Signalled(libc::SIGKILL), ""), Reply::GaveUp);
    assert_eq!(read(Ending::Signalled(libc::SIGABRT), "terminate called: std::bad_alloc"), Reply::GaveUp);
    assert_eq!(read(Ending::TimedOut, "VERIFICATION SUCCESSFUL"), Reply::TimedOut);
    assert_eq!(read(Ending::Exited(0), ""), Reply::Refused);
}

#[test]
fn the_users_options_replace_the_random_ones_and_keep_what_reading_needs() {
    let arguments = |name, options: &str| {
        open(name).arguments(&Setting::fixed(shell_words::split(options).unwrap()), &[Purpose::Assertions]).join(" ")
    };
    assert_eq!(
        arguments("cbmc", "--unwind 3"),
        "input.c --verbosity 4 --no-standard-checks --unwinding-assertions --unwind 3"
    );
    assert_eq!(arguments("cbmc-5.12", ""), "input.c --verbosity 4 --unwinding-assertions --unwind 8");
    let grouped =
        Setting::fixed(shell_words::split("--a 1 -b -Xclang -analyzer-config -Xclang k=v -Xclang -c").unwrap()).options;
    assert_eq!(grouped.iter().map(Vec::len).collect::<Vec<_>>(), [2, 1, 4, 2]);
}

#[test]
fn what_gccs_front_end_decides_is_told_from_what_its_analyzer_proves() {
    let (gcc, setting) = (open("gcc"), Setting::fixed(Vec::new()));
    let listing = listing("int main(void) { unsigned char c = g; int one = 1; @c < 256@ @one == 1@ return 0; }");
    let folds = |id| gcc.folds(&listing, id, &setting, true, LIMIT, &Context::default()).unwrap();
    assert_eq!([folds(0), folds(1)], [Some(true), Some(false)]);
}

#[test]
fn a_constant_that_gccs_optimizer_leaves_in_a_temporary_is_not_its_analyzers_proof() {
    let adapter = Adapter::find("gcc").unwrap();
    let newest = Build::installed_releases(&adapter).unwrap().pop().expect("run `sherlock get gcc`");
    let gcc = Analyzer::open(adapter, Some(&newest), &Context::default()).unwrap();
    let setting = Setting::fixed(vec!["-O1".into()]);
    let listing =
        listing("int main(void) { int a = 0, b = g; if (__builtin_malloc(1) != 0) a = 1; @a >= 1@ @b >= 1@ }");
    let folds = |id| gcc.folds(&listing, id, &setting, true, LIMIT, &Context::default()).unwrap();
    assert_eq!([folds(0), folds(1)], [Some(true), Some(false)]);
}

#[test]
fn a_declared_limit_covers_only_what_needs_it() {
    use crate::c::Trigger::{Global, Library, Pointer, PointerWrite};
    for (name, option, needs, is_covered) in [
        ("goto-analyzer", "--intervals", vec![PointerWrite], true),
        ("goto-analyzer", "--intervals", vec![Library("mul_overflow".into())], true),
        ("goto-analyzer", "--intervals", vec![Pointer], false),
        ("goto-analyzer", "--vsd", vec![PointerWrite], false),
        ("eva", "-c11", vec![Library("qsort".into()), Global], true),
        ("eva", "-c11", vec![Library("qsort".into()), PointerWrite], false),
    ] {
        let (analyzer, setting) = (open(name), Setting::fixed(vec![option.into()]));
        let limit = analyzer.declared_limit(&needs.iter().cloned().collect(), "", &setting);
        assert_eq!(limit.is_some(), is_covered, "{name} {option} {needs:?}");
    }
}

#[test]
fn a_rebuild_of_only_a_library_is_another_build_and_replaces_the_one_in_use() {
    let (folder, context) = (tempfile::tempdir().unwrap(), Context::default());
    let gcc = |source: &str, arguments: &str| {
        std::fs::write(folder.path().join("source.c"), source).unwrap();
        let mut command = std::process::Command::new("gcc");
        assert!(command.arg("source.c").args(arguments.split(' ')).current_dir(&folder).status().unwrap().success());
    };
    let open = || Analyzer::open(crate::stand_ins::c_adapter(), Some(&folder.path().join("toy")), &context).unwrap();
    gcc("int night = 1;", "-shared -fPIC -o libpart.so");
    gcc("extern int night; int main(void) { return night; }", "-L. -lpart -Wl,-rpath,$ORIGIN -o toy");
    let first = open();
    assert_eq!(first.build, open().build);
    gcc("int night = 2;", "-shared -fPIC -o libpart.so");
    assert_ne!(first.build, open().build);
    assert!(first.check_version(&context).unwrap_err().is::<Replaced>());
}

#[test]
fn gccs_build_includes_the_compiler_behind_its_driver() {
    assert!(open("gcc").parts.iter().any(|(part, _)| part.ends_with("cc1")));
}
