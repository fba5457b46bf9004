//! Mutates real inputs of each reader, and keeps those that it takes in a new way. No reader may panic.
//!
//! `FUZZ_SECONDS` makes each test run for that long, in place of a fixed number of inputs.

use std::collections::HashSet;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use bstr::ByteSlice;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::diagram::{Diagram, Problem};
use crate::question::{Side, Transformation};
use crate::testing::rng;
use crate::trial::{neutral, padded};

const QUICK_INPUTS: u64 = 3000;
const LONGEST: usize = 8 << 10;
#[rustfmt::skip]
const TROUBLE: &[&[u8]] = &[
    b"0", b"-1", b"4294967295", b"4294967296", b"18446744073709551615", b"99999999999999999999999", b"1e999", b"0x",
    b"\n", b"\r", b"\r\n", b"\0", b"\xff", b"\xc3", b"\xef\xbb\xbf", b"\xff\xfe", "é".as_bytes(), "\u{202e}٣".as_bytes(),
    b"(", b")", b"((((", b"\"", b"'", b"\\", b"/*", b"*/", b"//", b"#", b"|", b",", b";", b"!", b"&&", b"||", b"<", b"==",
];

fn mutate(input: &mut Vec<u8>, corpus: &[Vec<u8>], rng: &mut impl Rng) {
    let start = rng.random_range(0..=input.len());
    let end = input.len().min(start + (1 << rng.random_range(0..7)));
    let other = corpus.choose(rng).unwrap();
    let (range, new) = match rng.random_range(0..7) {
        0 => (start..end, Vec::new()),
        1 => (start..start, input[start..end].repeat(rng.random_range(1..40))),
        2 => (start..end.min(start + 1), vec![rng.random()]),
        3 => (start..start, TROUBLE.choose(rng).unwrap().to_vec()),
        4 => {
            let at = start + input[start..].find_byteset("0123456789").unwrap_or(0);
            let digits = input[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let number = if rng.random() {
                TROUBLE[..8].choose(rng).unwrap().to_vec()
            } else {
                vec![rng.random_range(b'0'..=b'9')]
            };
            (at..at + digits, number)
        }
        5 => {
            let at = input[..start].rfind_byte(b'\n').map_or(0, |at| at + 1);
            (at..at, Vec::from_iter(other.lines_with_terminator()).choose(rng).map_or(Vec::new(), |line| line.to_vec()))
        }
        _ => (start..end, other.iter().skip(rng.random_range(0..=other.len())).take(end - start).copied().collect()),
    };
    input.splice(range, new);
    input.truncate(LONGEST);
}

/// `read` returns a summary of how it took an input.
pub fn fuzz<T: Debug>(name: &str, mut corpus: Vec<Vec<u8>>, read: impl Fn(&[u8]) -> T) {
    let seconds: Option<u64> = std::env::var("FUZZ_SECONDS").ok().map(|seconds| seconds.parse().unwrap());
    let (mut rng, started, mut ways, mut count) = (rng(seconds.unwrap_or(0)), Instant::now(), HashSet::new(), 0);
    while seconds.map_or(count < QUICK_INPUTS, |seconds| started.elapsed().as_secs() < seconds) {
        let mut input = corpus.choose(&mut rng).unwrap().clone();
        (0..1 << rng.random_range(0..4)).for_each(|_| mutate(&mut input, &corpus, &mut rng));
        let way = catch_unwind(AssertUnwindSafe(|| format!("{:?}", read(&input))));
        let way = way.unwrap_or_else(|_| panic!("{name} panicked on {:?}", input.as_bstr()));
        if ways.len() < 5000 && ways.insert(way) {
            corpus.push(input);
        }
        count += 1;
    }
    println!("{name}: {count} inputs, taken in {} ways", ways.len());
    assert!(ways.len() > 10, "the inputs of {name} hardly differ: {ways:?}");
}

/// The files of that name in the stored transcripts.
pub fn transcripts(name: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let all =
        walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts")).sort_by_file_name();
    let paths = all.into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.ends_with(name));
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

/// An error without the part of the input that it quotes.
fn gist(error: anyhow::Error) -> String {
    format!("{error:#}").split('`').next().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "")
}

#[test]
fn no_diagram_makes_its_reader_panic() {
    let with_target = |diagram: Vec<u8>| [&b"1|1,0\n"[..], &diagram].concat();
    let random = (0..8).map(|seed| Diagram::random(6, true, &mut rng(seed)).to_string().into());
    let corpus = transcripts("input.ttd").into_iter().map(|(_, text)| text).chain(random).map(with_target).collect();
    fuzz("diagrams", corpus, |input| {
        let (target, text) = input.split_once_str("\n").unwrap_or((b"0|0", input));
        let diagram = Diagram::parse(text).map_err(gist)?;
        assert_eq!(Diagram::parse(diagram.to_string().as_bytes()).unwrap(), diagram);
        let problem = Problem { target: diagram.target(&target.to_str_lossy()).map_err(gist)?, diagram };
        let is_small = problem.diagram.transitions.len() + problem.target.locals.len() < 16;
        let steps = is_small.then(|| problem.solve().ok().map(|schedule| schedule.map(|it| it.steps.len())));
        Ok::<_, String>((problem.features(), steps))
    });
}

#[test]
fn no_pair_makes_its_reader_panic() {
    const BETWEEN: &str = "\n=====\n";
    let program = |first: &str, second: &str| {
        format!(
            "void __VERIFIER_assert(int);\nint __VERIFIER_nondet_int(void);\nint main(void) {{\n  \
             int x = __VERIFIER_nondet_int(); /* any */\n  {first}\n  if (x > 2) {{\n    {second}\n  }}\n}}\n"
        )
    };
    let questions = [
        "",
        "__VERIFIER_assert(x < 5); //sherlock",
        "__VERIFIER_assert(x <= 5 || !(x == 0x7fU && x != -1.5e3)); //sherlock",
        "__VERIFIER_assume((char)x + 1 > 'a'); //sherlock",
        "assert(x < 5); //i_code",
        "x = 3; //pinned",
    ];
    let pairs =
        questions.iter().flat_map(|old| questions.map(|new| (program(old, questions[1]), program(new, questions[1]))));
    fuzz("pairs", pairs.map(|(initial, transformed)| (initial + BETWEEN + &transformed).into()).collect(), |input| {
        // Without a second file, both have the same damage.
        let (initial, transformed) = input.split_once_str(BETWEEN).unwrap_or((input, input));
        let can_be_padded = padded(initial, transformed).is_ok();
        let pair = neutral::read(initial, transformed).map_err(gist)?;
        let [initial, transformed] = neutral::write(&pair);
        let counts = [Side::Initial, Side::Transformed].map(|side| pair.side(side).assertions().count());
        let fits = Transformation::ALL.map(|transformation| pair.defies(transformation).is_none());
        Ok::<_, String>((can_be_padded, counts, fits, neutral::read(&initial, &transformed).is_ok()))
    });
}
