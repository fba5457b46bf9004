//! The interpreter against a native build, on generated programs: each expression must have the same values in both.

use super::draft::Draft;
use super::view::View;
use super::{Certificate, ProgramCase, neutral};
use crate::analyzer::Setting;
use crate::c::syntax::Tree;
use crate::interrogate::Claim;
use crate::native::{Compilers, Interpretation, Native, Replay};
use crate::process::Context;
use crate::question::{Side, Value};
use crate::seed::generate::{self, Ingredient, Omission};
use crate::semantics::{Answer, Rule};
use crate::testing::{rng, subject};

fn generated_case(seed: u64) -> ProgramCase {
    // Each library calls a comparator in an order of its own.
    let omitted = [Omission::Feature(Ingredient::Sorting)].into_iter().collect();
    let text = generate::program(&mut rng(seed), 14, omitted, Default::default());
    let subject = subject(&text);
    let longest_run = subject.witnesses().iter().max_by_key(|witness| witness.sites.len());
    let inputs = longest_run.unwrap().inputs.spelled();
    let pair = neutral::read(text.as_bytes(), text.as_bytes()).unwrap();
    ProgramCase { claim: Claim::WrongProof, pair, inputs, setting: Setting::fixed(Vec::new()), isolated: false }
}

fn values(case: &ProgramCase, compilers: &Compilers) -> Vec<(String, Vec<Value>)> {
    let draft = Draft::of(case);
    let tree = Tree::parse(&draft.text).unwrap();
    let mut view = View::new(&draft.text, &tree);
    view.watch(&draft, &case.claim, compilers, &Context::default()).unwrap();
    view.operands().into_iter().map(|operand| (operand.text().to_owned(), view.values(operand))).collect()
}

/// C fixes only the sign or the truth of some functions' results, and the interpreter then notes no value.
fn is_left_open((operand, values): &(String, Vec<Value>)) -> bool {
    let function = operand.split_once('(').map_or("", |(name, _)| name.trim_start_matches("__builtin_"));
    values.is_empty() && (function.ends_with("cmp") || function.starts_with("is") || function == "signbit")
}

/// `PROGRAMS=1000` tries more.
#[test]
fn generated_programs_compute_the_same_in_the_interpreter_as_natively() {
    let count = std::env::var("PROGRAMS").map_or(20, |count| count.parse().unwrap());
    let (with_interpreter, without) = (Compilers::default(), Compilers::without_clang());
    let (mut defined, mut compared) = (0, 0);
    for case in (0..count).map(generated_case) {
        let replay = Replay::new(&case.pair.side(Side::Transformed), &case.inputs, &Default::default());
        let interpretation = with_interpreter.interpret(&replay, Certificate::most_steps(None), &Context::default());
        let Interpretation::Done(run) = interpretation.unwrap() else { panic!("{}", replay.text) };
        match run.answer {
            Answer::Defined(_) => defined += 1,
            // The generator does not rule this one out.
            Answer::Breaks { rule: Rule::SignedOverflow, .. } => continue,
            other => panic!("{other}\n{}", replay.text),
        }
        for (interpreted, native) in values(&case, &with_interpreter).into_iter().zip(values(&case, &without)) {
            // For gcc, a bit-field has a type of its own, whose values are not noted.
            let may_be_a_bit_field = native.1.is_empty() && native.0.contains('.');
            let agrees = interpreted == native || may_be_a_bit_field || is_left_open(&interpreted);
            assert!(agrees, "{interpreted:?}\n{native:?}\n{}", replay.text);
            compared += native.1.len() as u64;
        }
    }
    assert!(defined * 10 >= count * 8 && compared > 20 * count, "{defined} programs, {compared} values");
}
