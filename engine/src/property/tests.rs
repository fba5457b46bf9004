//! What is planted against the interpreter and the sanitizers.

use super::*;
use crate::native::{Compilers, Interpretation, InterpretedRun, Native, Replay, Rigor, RunOutcome};
use crate::process::Context;
use crate::question::{Listing, Type, Value};
use crate::testing::rng;

fn replay(statements: &str, sought: Option<Property>) -> Replay {
    let declarations = declarations_for(statements);
    let program =
        format!("{declarations}int main(void) {{\n  unsigned char own = 200;\n  {statements}\n  return 0;\n}}\n");
    let mut replay = Replay::new(&Listing::marked(&program), &[], &Default::default());
    replay.sought = sought;
    replay
}

fn interpret(replay: &Replay, compilers: &Compilers) -> InterpretedRun {
    match compilers.interpret(replay, 1_000_000, &Context::default()).unwrap() {
        Interpretation::Done(run) => *run,
        _ => panic!("{}", replay.text),
    }
}

/// `PLANTS=100` tries more.
fn planted(property: Property, side: Side, usual_count: u64) -> Vec<String> {
    let count = std::env::var("PLANTS").map_or(usual_count, |count| count.parse().unwrap());
    let integers = vec![("own".to_owned(), Value::integer(Type::UnsignedChar, 200))];
    let material = Material { integers, ..Material::default() };
    let plants = (0..count).filter_map(|seed| Planter::plant(property, side, &material, &mut rng(seed)));
    let statements: Vec<String> = plants.map(|it| format!("if ({}) {}", it.condition, it.block)).collect();
    assert!(statements.len() as u64 * 2 >= count, "{property:?}");
    statements
}

#[test]
fn the_last_value_that_fits_commits_no_fault() {
    let compilers = Compilers::default();
    for property in ALL {
        let replay = replay(&planted(property, Side::Within, 25).join("\n  "), None);
        let InterpretedRun { answer, conduct, .. } = interpret(&replay, &compilers);
        assert!(conduct.avoids.contains(&property), "{property:?}: {answer}, {conduct:?}\n{}", replay.text);
    }
}

#[test]
fn the_first_value_that_does_not_fit_commits_its_fault() {
    let compilers = Compilers::default();
    for property in ALL {
        for statement in planted(property, Side::Beyond, 4) {
            let InterpretedRun { answer, conduct, .. } = interpret(&replay(&statement, Some(property)), &compilers);
            assert!(conduct.commits.contains(&property), "{property:?}: {answer}, {conduct:?}\n{statement}");
        }
    }
}

#[test]
fn a_planted_block_commits_its_fault_by_itself_unless_it_needs_an_object_of_the_program() {
    let integers = vec![("absent".to_owned(), Value::integer(Type::Long, -7))];
    let material = Material { integers, arrays: vec![("table".into(), 3)], ..Material::default() };
    let plants =
        (0..8).filter_map(|seed| Planter::plant(Property::OutOfBounds, Side::Beyond, &material, &mut rng(seed)));
    let (borrowing, alone): (Vec<_>, Vec<_>) = plants.partition(|planted| planted.block.contains("table["));
    assert!(!borrowing.is_empty() && borrowing.iter().all(|planted| planted.block_by_itself.is_none()));
    assert!(alone.iter().any(|planted| planted.block.contains("absent")));
    for planted in alone {
        let replay = replay(&planted.block_by_itself.unwrap(), Some(Property::OutOfBounds));
        assert_eq!(interpret(&replay, &Compilers::default()).conduct.commits, [Property::OutOfBounds]);
    }
}

#[test]
fn the_plainest_fault_of_each_property_is_named_by_the_interpreter_and_by_its_sanitizer() {
    let compilers = Compilers::default();
    for property in ALL {
        let Traits { plainest, sanitizer, .. } = traits(property);
        let heap = "int *p = malloc(sizeof *p);";
        let replay = replay(&format!("{PLAIN_DECLARATIONS} {heap} {} free(p);", plainest[0]), Some(property));
        assert_eq!(interpret(&replay, &compilers).conduct.commits, [property]);
        let natively = compilers.run(&replay, Rigor::Quick, &Context::default()).unwrap().0;
        assert_eq!(natively, sanitizer.map_or(RunOutcome::Passes, |_| RunOutcome::Commits(property)));
    }
}
