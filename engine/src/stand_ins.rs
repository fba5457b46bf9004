//! Analyzers and compilers that are functions, for tests that start no process.

use anyhow::Result;
use bstr::{BString, ByteSlice};
use rand_chacha::ChaCha8Rng;
use sherlock_config::Adapter;

use crate::analyzer::{Analyzer, Setting};
use crate::c::DataModel;
use crate::diagram::{Diagram, Problem};
use crate::interrogate::Claim;
use crate::native::{Compiled, Interpretation, InterpretedRun, Native, Replay, Rigor, RunOutcome, Subject, Watched};
use crate::process::{Context, Ending};
use crate::semantics::{self, Answer, Rule, Run};
use crate::trial::{ProgramCase, neutral};

const C_ADAPTER: &str = r#"
name = "toy"
program = "toy"
exact = true
arguments = [{ args = "{input}" }]
syntax = { assert = "check({condition});", assume = "suppose({condition});", stop = "halt()" }
[output]
exit_codes = [0]
bounded = "cut"
gave_up = "gave up"
crash = ["internal error: (.*)"]
verdicts = [{ pattern = '(?<line>\d+) proved', verdict = "proved" }, { pattern = '(?<line>\d+) refuted', verdict = "refuted" }]
"#;

pub fn c_adapter() -> Adapter {
    toml::from_str(C_ADAPTER).unwrap()
}

/// Gives `verdict`, such as "proved", for each assertion of the input.
pub fn for_each_assertion(input: &str, verdict: &str) -> (Ending, String) {
    let lines = (1..).zip(input.lines()).filter(|(_, line)| line.contains("check("));
    (Ending::Exited(0), lines.map(|(number, _)| format!("{number} {verdict}\n")).collect())
}

pub fn c_analyzer(build: &str, program: impl Fn(&str) -> (Ending, String) + Send + Sync + 'static) -> Analyzer {
    Analyzer::with_stand_in(c_adapter(), build, move |input, _| program(input))
}

/// A case whose `main` holds these statements, and a new assertion in the place of `@`.
pub fn program_case(claim: Claim, statements: &str, condition: &str) -> ProgramCase {
    let [initial, transformed] = ["".to_owned(), format!("__VERIFIER_assert({condition}); //sherlock")]
        .map(|question| format!("int main(void) {{\n{}\n}}\n", statements.replace('@', &format!("\n{question}\n"))));
    let pair = neutral::read(initial.as_bytes(), transformed.as_bytes()).unwrap();
    ProgramCase { claim, pair, inputs: Vec::new(), setting: Setting::fixed(Vec::new()), isolated: false }
}

/// Compilers that accept every program, and give the function's outcome for its text.
///
/// For their interpreter, a `restrict` is broken and a `long double` is unsupported. Otherwise it says what
/// a quick run would.
pub struct Runs<F>(pub F);

impl<F: Fn(&str, Rigor) -> RunOutcome + Sync> Native for Runs<F> {
    fn under(&self, _: DataModel) -> &dyn Native {
        self
    }

    fn run(&self, replay: &Replay, rigor: Rigor, _: &Context) -> Result<(RunOutcome, Compiled, Vec<String>)> {
        Ok((self.0(&replay.text.to_str_lossy(), rigor), Compiled::default(), vec!["gcc".into(), "clang".into()]))
    }

    fn interpret(&self, replay: &Replay, _: u64, _: &Context) -> Result<Interpretation> {
        let text = replay.text.to_str_lossy();
        let (answer, outcome) = match self.0(&text, Rigor::Quick) {
            _ if text.contains("restrict") => (Answer::Breaks { rule: Rule::Restrict, line: 1 }, None),
            outcome if !text.contains("long double") && !matches!(outcome, RunOutcome::Undefined(_)) => {
                let run = Run {
                    ending: semantics::Ending::Aborts,
                    output: "".into(),
                    loses_a_block: false,
                    leaves_a_block: false,
                };
                (Answer::Defined(run), Some(outcome))
            }
            _ => (Answer::Unsupported { construct: "something".into(), line: 1, is_a_limit: false }, None),
        };
        let (conduct, choices, compiled) = Default::default();
        Ok(Interpretation::Done(InterpretedRun { answer, outcome, conduct, choices, steps: 1, compiled }.into()))
    }

    fn watch(&self, _: &Replay, _: &Context) -> Result<Option<Watched>> {
        Ok(None)
    }

    fn compile(&self, _: &[u8], _: bool, _: &Context) -> Result<Vec<Result<Compiled, String>>> {
        Ok(vec![Ok(Compiled::default())])
    }

    fn preprocess(&self, _: &[u8], _: &Context) -> Result<Option<BString>> {
        Ok(None)
    }

    fn prepare(&self, _: BString, _: &mut ChaCha8Rng, _: &Context) -> Result<Result<Subject, String>> {
        Ok(Err("there is no compiler".into()))
    }
}

/// The diagram and the target that CUTR's adapter passes on.
pub fn problem_in(input: &str, arguments: &[String]) -> Problem {
    let diagram = Diagram::parse(input.as_bytes()).unwrap();
    Problem { target: diagram.target(&arguments[3]).unwrap(), diagram }
}

/// The exact answer, in CUTR's words.
pub fn answer_for(problem: &Problem) -> (Ending, String) {
    let words = match problem.solve().unwrap() {
        Some(_) => "Target is reachable: verification failed!",
        None => "Target is unreachable: verification successful!",
    };
    (Ending::Exited(0), words.into())
}
