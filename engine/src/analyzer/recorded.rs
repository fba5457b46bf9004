//! Each adapter against stored output. `engine/tests/transcripts/README.md` says where that comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;

use super::*;
use crate::fuzzing;
use crate::process::Ending;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    origin: Provenance,
    source: String,
    #[serde(rename = "note")]
    _note: Option<String>,
    exit: i32,
    reply: String,
    /// By line.
    #[serde(default)]
    verdicts: BTreeMap<String, String>,
    /// For a diagram, or a search for memory faults.
    safe: Option<bool>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
enum Provenance {
    Recorded,
    Quoted,
    Composed,
}

fn check(adapter: &Adapter, folder: &Path) -> Case {
    let text = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    let (case, output): (Case, _) = (toml::from_str(&text("case.toml")).unwrap(), text("output"));
    let assertions = case.verdicts.keys().map(|line| line.parse().unwrap()).map(|line| (line, line)).collect();
    let mut reply =
        answer::read(&adapter.output, Ending::Exited(case.exit), &output, &Lines { assertions, ..Lines::default() });
    assert!(reply.name() == case.reply && !case.source.is_empty(), "{}: {reply:?}", folder.display());
    if let Reply::Answered(answer) = &mut reply {
        let name = |line: &String| match answer.verdicts.get(&line.parse().unwrap()) {
            Some(verdict) => format!("{verdict:?}").to_lowercase(),
            None => "none".into(),
        };
        let read: BTreeMap<_, _> = case.verdicts.keys().map(|line| (line.clone(), name(line))).collect();
        assert_eq!(read, case.verdicts, "{}", folder.display());
        answer.heed_memory_alarms(adapter, &output);
        assert!(case.safe.is_none_or(|safe| safe == answer.calls_safe()), "{}", folder.display());
    }
    case
}

#[test]
fn every_adapter_reads_its_transcripts_and_the_docs_say_which_were_never_run() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_to_string(root.join("../docs/adapters.md")).unwrap();
    for name in Adapter::built_in_names() {
        let (adapter, folders) =
            (Adapter::find(name).unwrap(), root.join("tests/transcripts").join(name).read_dir().unwrap());
        let cases: Vec<Case> = folders.map(|folder| check(&adapter, &folder.unwrap().path())).collect();
        let replies: BTreeSet<_> = cases.iter().map(|case| &case.reply[..]).collect();
        assert!(replies.contains("complete") && replies.len() > 1, "{name}: {replies:?}");
        let row = docs.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).unwrap();
        assert_eq!(row.contains("never run"), cases.iter().all(|case| case.origin != Provenance::Recorded), "{row}");
        assert_eq!(row.contains("never run"), adapter.versions_run.is_empty(), "{row}");
        assert!(adapter.versions_run.iter().all(|version| row.contains(version)), "{row}");
    }
}

#[test]
fn no_output_makes_its_reader_panic() {
    let names = Adapter::built_in_names();
    let adapters: Vec<_> = names.iter().map(|name| Adapter::find(name).unwrap()).collect();
    // The first byte chooses the adapter, and the second the ending.
    let corpus = fuzzing::transcripts("output").into_iter().map(|(path, output)| {
        let adapter = names.iter().position(|name| path.ancestors().nth(2).unwrap().ends_with(name)).unwrap();
        [&[adapter as u8, adapters[adapter].output.exit_codes[0] as u8], &output[..]].concat()
    });
    let lines = Lines { first: 1, assertions: (3..12).zip(0..).collect(), followed: None };
    fuzzing::fuzz("analyzer output", corpus.collect(), |input| {
        let [adapter, code, output @ ..] = input else { return None };
        let (adapter, output) = (&adapters[*adapter as usize % adapters.len()], String::from_utf8_lossy(output));
        let ending = if *code > 240 { Ending::Signalled((code - 240).into()) } else { Ending::Exited((*code).into()) };
        let mut reply = answer::read(&adapter.output, ending, &output, &lines);
        let mut verdicts = BTreeSet::new();
        if let Reply::Answered(answer) = &mut reply {
            answer.heed_memory_alarms(adapter, &output);
            verdicts.extend(answer.verdicts.values().copied());
        }
        let reads = adapter.counterexample.as_ref().map(|rule| answer::inputs_read(&rule.input, &output).len());
        let exec = Exec { output: output.into_owned(), ..Exec::of(reply) };
        Some((&adapter.name, exec.reply.name(), verdicts, reads, exec.complaint().len() > 100))
    });
}
