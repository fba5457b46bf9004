use std::collections::BTreeSet;

use sherlock_config::adapter::Property;

use super::*;
use crate::c::DataModel;
use crate::process::Context;
use crate::question::{Condition, Listing, Operand, Pair, Relation, Role, Side, Slot, Type, Value, Variant};
use crate::testing::{TOOLCHAIN, rng, site_before, subject};

const INPUT: &str = "int __VERIFIER_nondet_int(void);";

fn is_reached(subject: &Subject, statement: &str) -> bool {
    subject.observation.as_ref().unwrap().defined_terms.contains_key(&site_before(subject, statement))
}

fn defined_terms<'a>(subject: &'a Subject, statement: &str) -> BTreeSet<&'a str> {
    let site = site_before(subject, statement);
    let terms = &subject.observation.as_ref().unwrap().defined_terms[&site];
    terms.iter().map(|&term| subject.seed.sites[site].terms[term].text.as_str()).collect()
}

fn first_value(subject: &Subject, statement: &str, term: &str) -> Value {
    let site = site_before(subject, statement);
    let index = subject.seed.sites[site].terms.iter().position(|other| other.text == term).unwrap();
    subject.observation.as_ref().unwrap().witnesses[0].sites[&site].recorded[0].values[index].unwrap()
}

#[test]
fn the_compiler_tells_each_terms_type() {
    let subject = subject(
        "#include <stdint.h>\n#include <sys/types.h>\nstruct { unsigned b : 3; } s = {5};
         int main(void) { uint8_t a = 200; off_t o = -1; float f = 0.1f; return a * 2u; }",
    );
    let value = |term| first_value(&subject, "return", term);
    assert_eq!(value("a"), Value::integer(Type::UnsignedChar, 200));
    assert_eq!(value("o"), Value::integer(Type::Long, -1));
    assert_eq!(value("f"), Value::float(Type::Float, 0.1));
    assert_eq!(value("s.b"), Value::integer(Type::Int, 5));
    assert_eq!(value("(a * 2u)"), Value::integer(Type::Unsigned, 400));
}

#[test]
fn the_search_gets_past_a_chain_of_comparisons_with_constants() {
    let guard = |constant| format!("if (__VERIFIER_nondet_int() != {constant}) return 0;");
    let subject =
        subject(&format!("{INPUT} int main(void) {{ {} {} {} return 1; }}", guard(73_215), guard(-4711), guard(99)));
    assert!(is_reached(&subject, "return 1"));
}

#[test]
fn a_witness_ends_at_undefined_behaviour() {
    for undefined in
        ["x += 2147483647;", "a[x + 1] = 0;", "x /= x - 1;", "x = 1e30 * x;", "int *p; { int y = 1; p = &y; } *p = 2;"]
    {
        let subject = subject(&format!("int main(void) {{ int x = 1, a[2] = {{0}}; x |= 1; {undefined} return 0; }}"));
        assert!(is_reached(&subject, "x |= 1") && !is_reached(&subject, "return"), "{undefined}");
    }
}

#[test]
fn what_is_unwritten_freed_or_an_address_is_no_term() {
    let subject = subject(
        "void *malloc(unsigned long); void free(void *);
         int main(void) { int a[2], *fresh = malloc(4), *freed = malloc(4), *null = 0; a[0] = 1; *freed = 1; free(freed);
           long address = (long)fresh; return 0; }",
    );
    assert_eq!(defined_terms(&subject, "return"), ["a[0]", "fresh", "null"].into());
}

#[test]
fn an_endless_loop_still_leaves_a_witness() {
    let subject = subject("int main(void) { unsigned n = 0; for (;;) n++; }");
    assert!(is_reached(&subject, "n++") && !subject.observation.as_ref().unwrap().witnesses[0].finished);
}

#[test]
fn a_seed_that_cannot_run_says_why() {
    for (text, reason) in [
        ("int f(int x) { return x; }", "has no main"),
        ("int pthread_create(); int main(void) { return pthread_create(0, 0, 0, 0); }", "starts threads"),
        ("int elsewhere(void); int main(void) { return elsewhere(); }", "does not link"),
    ] {
        assert!(subject(text).observation.as_ref().unwrap_err().contains(reason), "{text}");
    }
    let broken = Subject::prepare("int main(void) { return x; }".into(), &TOOLCHAIN, &mut rng(1), &Context::default());
    assert!(broken.unwrap().unwrap_err().contains("seed.c:1:25: error"));
}

#[test]
fn a_run_can_write_no_file_open_no_socket_and_start_no_process() {
    let folder = tempfile::tempdir().unwrap();
    let (new, old) = (folder.path().join("new"), folder.path().join("old"));
    std::fs::write(&old, "kept").unwrap();
    let program = format!(
        "#include <fcntl.h>\n#include <unistd.h>\n#include <sys/socket.h>\nint main(void) {{
           int made = open({new:?}, O_WRONLY | O_CREAT, 0600), gone = unlink({old:?}), plug = socket(AF_UNIX, SOCK_STREAM, 0);
           int child = fork(), readable = open({old:?}, O_RDONLY) >= 0; return 0; }}"
    );
    for data_model in DataModel::ALL {
        let (context, compilers) = (Context::default(), Compilers::default());
        let prepared = compilers.under(data_model).prepare(program.clone().into(), &mut rng(1), &context);
        let subject = prepared.unwrap().unwrap();
        let values = ["made", "gone", "plug", "child", "readable"]
            .map(|term| first_value(&subject, "return", term).as_integer().unwrap());
        assert_eq!(values, [-1, -1, -1, -1, 1], "{data_model:?}");
    }
    assert!(!new.exists() && old.exists());
}

#[test]
fn a_run_cannot_start_a_process_before_the_harness_does() {
    let subject = subject(
        "#include <unistd.h>\nint early;
         #define EARLY constructor(1)
         #define FORK static void first(void) { early = fork(); }
         __attribute__((EARLY)) FORK;
         int main(void) { return early; }",
    );
    assert_eq!(first_value(&subject, "return", "early").as_integer(), Some(-1));
}

#[test]
fn a_run_that_shakes_off_its_timer_is_ended_all_the_same() {
    let subject = subject(
        "#include <signal.h>\n#define SPIN signal(SIGPROF, SIG_IGN); for (;;)\nstatic void spin(void) { SPIN; }
         int main(void) { int before = 1; spin(); return before; }",
    );
    assert_eq!(first_value(&subject, "spin()", "before").as_integer(), Some(1));
    assert!(subject.witnesses().iter().all(|witness| !witness.finished));
}

fn assert_zero(subject: &Subject, statement: &str, term: &str) -> Listing {
    let (site, mut variant) = (site_before(subject, statement), Variant::default());
    let term = subject.seed.sites[site].terms.iter().position(|other| other.text == term).unwrap();
    let zero = Operand::Literal(Value::integer(Type::Int, 0));
    variant.add(site, Role::Assertion, Condition::Compare(Operand::Term(term), Relation::Equal, zero));
    variant.listing(&subject.seed)
}

fn replay(listing: &Listing, inputs: &[&[&str]], rigor: Rigor) -> RunOutcome {
    let inputs: Vec<Vec<String>> =
        inputs.iter().map(|tape| tape.iter().map(|value| value.to_string()).collect()).collect();
    Replay::new(listing, &inputs, &[1].into()).run(&TOOLCHAIN, rigor, &Context::default()).unwrap().0
}

#[test]
fn inputs_belong_to_their_calls_in_any_order_of_evaluation() {
    let text = "int minus(int a, int b) { return a - b; }
        int main(void) { int x = 0; for (int i = 0; i < 2; i++) x = minus(__VERIFIER_nondet_int(), __VERIFIER_nondet_int()) > 0; return x; }";
    let listing = assert_zero(&subject(&format!("{INPUT} {text}")), "return x", "x");
    assert_eq!(replay(&listing, &[&["1", "5"], &["3"]], Rigor::Full), RunOutcome::Fails(1));
    assert_eq!(replay(&listing, &[&["5", "1"], &["3"]], Rigor::Full), RunOutcome::Passes);
}

#[test]
fn a_full_replay_sees_what_one_compiler_misses() {
    let order = "int n; int next(void) { return n++; } int first(int a, int b) { return a; }
                 int main(void) { int x = first(next(), next()); return x; }";
    let listing = assert_zero(&subject(order), "return x", "x");
    assert_eq!(replay(&listing, &[], Rigor::Quick), RunOutcome::Fails(1));
    assert!(matches!(replay(&listing, &[], Rigor::Full), RunOutcome::Spoilt(_)));

    let unwritten =
        "void *malloc(unsigned long); int main(void) { int *p = malloc(4), x = 1; if (*p == 7) x = 2; return x; }";
    let listing = assert_zero(&subject(unwritten), "return x", "x");
    assert_eq!(replay(&listing, &[], Rigor::Quick), RunOutcome::Fails(1));
    assert!(
        matches!(replay(&listing, &[], Rigor::Full), RunOutcome::Undefined(report) if report.contains("MemorySanitizer"))
    );
}

#[test]
fn a_seeds_own_failing_check_is_not_taken_for_ours() {
    for (check, ending) in [
        ("#include <assert.h>\n#define CHECK assert\n", RunOutcome::Aborts),
        ("void __VERIFIER_assert(int);\n#define CHECK(c) __VERIFIER_assert(c)\n", RunOutcome::Passes),
    ] {
        let text =
            format!("{INPUT}\n{check}int main(void) {{ int x = __VERIFIER_nondet_int(); CHECK(x != 3); return x; }}");
        let listing = assert_zero(&subject(&text), "return x", "x");
        assert_eq!(replay(&listing, &[&["3"]], Rigor::Quick), ending);
        assert_eq!(replay(&listing, &[&["4"]], Rigor::Quick), RunOutcome::Fails(1));
    }
}

#[test]
fn warnings_of_a_program_that_is_not_c_are_kept_and_those_of_style_are_not() {
    let warnings = |body: &str| {
        let text = format!("int main(void) {{ char c = 0, *p = &c; {body} }}");
        TOOLCHAIN.compile(text.as_bytes(), false, &Context::default()).unwrap().remove(0).unwrap().warnings.len()
    };
    assert_eq!(warnings("int unused;"), 0);
    assert_eq!(warnings("unsigned char *q = p;"), 1);
    assert_eq!(warnings("return p == (int *)p;"), 1);
}

#[test]
fn each_memory_fault_is_named_and_what_is_none_is_not() {
    let run = |body: &str, sought| {
        let text = format!(
            "void *malloc(unsigned long), free(void *), exit(int); int *g; int main(void) {{ int *p = malloc(4), *q = 0; {body} }}"
        );
        let mut replay = Replay::new(&Listing::marked(&text), &[], &[].into());
        replay.sought = Some(sought);
        replay.run(&TOOLCHAIN, Rigor::Full, &Context::default()).unwrap().0
    };
    for (body, fault) in [
        ("free(p); *p = 1;", Property::UseAfterFree),
        ("free(p); free(p);", Property::DoubleFree),
        ("q[1] = 1;", Property::NullAccess),
        ("p[1] = 1;", Property::OutOfBounds),
        ("*p = 1;", Property::Leak),
    ] {
        assert_eq!(run(body, fault), RunOutcome::Commits(fault), "{body}");
    }
    // A block that a global holds is not lost, and neither is one that `main` holds at an `exit`.
    for body in ["g = p + 1;", "exit(0);"] {
        assert_eq!(run(body, Property::Leak), RunOutcome::Passes, "{body}");
    }
    let first = run("*p = 1 << 30; *p *= 4; free(p); free(p);", Property::DoubleFree);
    assert_eq!(first, RunOutcome::Commits(Property::SignedOverflow));
}

#[test]
fn pinning_keeps_each_question_on_its_line_and_can_be_undone() {
    let listing =
        Listing::marked("int main(void) {\n  int x = __VERIFIER_nondet_int() + (nondet_float() > 0);\n  @x > 0@}\n");
    let slots = listing.questions.iter().map(|(line, _, claim)| Slot {
        line: *line,
        initial: None,
        transformed: claim.clone(),
    });
    let (pair, inputs) = (
        Pair { code: listing.code.clone(), slots: slots.collect() },
        [vec!["1".into(), "2".into()], vec!["-0.0f".into()]],
    );
    let closed = pin::closed_pair(&pair, &inputs);
    assert_eq!(closed.side(Side::Transformed), pin::closed(&listing, &inputs));
    // An assumption would let 0.0 through as well.
    assert!(closed.code.to_string().contains("float only = -0.0f; return only;"));
    assert_eq!(pin::opened_pair(&closed), pair);
}
