//! Seeded properties of the conditions that campaigns really make up.

use std::fmt::Write;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use rand::Rng;
use rand::seq::IndexedRandom;

use super::ask::{Aim, Asker, Leaning, Muted};
use super::mutate::{Direction, mutated};
use crate::native::Subject;
use crate::question::{Condition, Rewrite, Type, Value, Variant, implies};
use crate::testing::{rng, site_before, subject};

/// Its last site has a term of every arithmetic type.
static SUBJECT: LazyLock<Arc<Subject>> = LazyLock::new(|| {
    let inputs = ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
    let (mut declarations, mut variables) = (String::new(), String::new());
    for (input, ty) in inputs.iter().zip(Type::NUMBERS) {
        writeln!(declarations, "{} __VERIFIER_nondet_{input}(void);", ty.name()).unwrap();
        writeln!(variables, "{} v{} = __VERIFIER_nondet_{input}();", ty.name(), ty as usize).unwrap();
    }
    subject(&format!("{declarations}int main(void) {{ {variables} return 0 * (100 + 65536 + 0.25 + 4294967296); }}"))
});

fn conditions(seed: u64, count: usize) -> Vec<Condition> {
    let (mut rng, muted, site) = (rng(seed), Muted::default(), site_before(&SUBJECT, "return"));
    let mut asker = Asker::new(&SUBJECT, &muted, &Variant::default(), &mut rng);
    let aims = [Aim::Fails, Aim::Holds].into_iter().cycle();
    aims.filter_map(|aim| asker.condition(site, aim)).take(count).collect()
}

fn terms() -> &'static [crate::seed::Term] {
    let terms = &SUBJECT.seed.sites[site_before(&SUBJECT, "return")].terms;
    assert_eq!(terms.len(), Type::NUMBERS.len());
    terms
}

/// Values for the terms that no witness need have had: limits, NaN and infinities among them.
fn valuation(rng: &mut impl Rng) -> Vec<Option<Value>> {
    let values = terms().iter().map(|term| match Type::NUMBERS[term.text[1..].parse::<usize>().unwrap()] {
        ty if ty.is_float() => {
            let floats = [
                0.0,
                -0.0,
                0.1,
                -1.5,
                100.0,
                16_777_217.0,
                1e-45,
                -3e38,
                1e300,
                f64::INFINITY,
                f64::NEG_INFINITY,
                f64::NAN,
            ];
            Value::float(ty, *floats.choose(rng).unwrap())
        }
        ty => {
            let centres =
                [0, 0, 100, ty.limits().0, ty.limits().1, 1 << rng.random_range(0..64), rng.random::<i64>().into()];
            Value::integer(ty, centres.choose(rng).unwrap() + rng.random_range(-2..=2))
        }
    });
    values.map(Some).collect()
}

#[test]
fn conditions_are_defined_for_all_values_and_evaluate_as_compilers_do() {
    let (conditions, mut rng) = (conditions(1, 500), rng(2));
    let valuations: Vec<_> = (0..40).map(|_| valuation(&mut rng)).collect();
    let parameters =
        terms().iter().zip(&valuations[0]).map(|(term, value)| format!("{} {}", value.unwrap().ty.name(), term.text));
    let mut program = format!("int putchar(int);\nvoid ask({}) {{\n", parameters.collect::<Vec<_>>().join(", "));
    for condition in &conditions {
        writeln!(program, "putchar('0' + !!({}));", condition.print(terms(), Default::default())).unwrap();
    }
    program += "}\nint main(void) {\n";
    for valuation in &valuations {
        let arguments: Vec<_> = valuation.iter().map(|value| value.unwrap().to_string()).collect();
        writeln!(program, "ask({});", arguments.join(", ")).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.c"), program + "}\n").unwrap();

    for compiler in ["gcc", "clang"] {
        let flags = ["a.c", "-w", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"];
        assert!(Command::new(compiler).args(flags).current_dir(&folder).status().unwrap().success());
        let run = Command::new("sh").args(["-c", "./a.out"]).current_dir(&folder).output().unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        assert_eq!(run.stdout.len(), valuations.len() * conditions.len());
        for (valuation, truths) in valuations.iter().zip(run.stdout.chunks(conditions.len())) {
            for (condition, truth) in conditions.iter().zip(truths) {
                let text = condition.print(terms(), Default::default());
                assert_eq!(condition.evaluate(valuation), Some(*truth == b'1'), "{compiler}: {text} for {valuation:?}");
            }
        }
    }
}

#[test]
fn a_stronger_condition_implies_the_old_one_and_the_old_one_a_weaker() {
    let (extras, mut rng) = (conditions(3, 200), rng(4));
    let valuations: Vec<_> = (0..150).map(|_| valuation(&mut rng)).collect();
    let mut strict_steps = 0;
    for mut old in conditions(5, 600) {
        // Mutations pile up on one question, so each starts from the last.
        for _ in 0..3 {
            let direction = *[Direction::Stronger, Direction::Weaker].choose(&mut rng).unwrap();
            let Some(new) = mutated(&old, direction, extras.choose(&mut rng).cloned(), &mut rng) else { continue };
            let (stronger, weaker) = if direction == Direction::Stronger { (&new, &old) } else { (&old, &new) };
            let (strong_text, weak_text) =
                (stronger.print(terms(), Default::default()), weaker.print(terms(), Default::default()));
            let truths: Vec<_> = valuations
                .iter()
                .map(|values| (stronger.evaluate(values).unwrap(), weaker.evaluate(values).unwrap()))
                .collect();
            assert!(!truths.contains(&(true, false)), "{strong_text} does not imply {weak_text}");
            assert!(implies(&strong_text, &weak_text), "the reducer cannot see that {strong_text} implies {weak_text}");
            strict_steps += usize::from(truths.contains(&(false, true)));
            old = new;
        }
    }
    assert!(strict_steps > 500, "only {strict_steps} mutations changed anything");
}

#[test]
fn a_rewrite_holds_wherever_its_comparison_does_and_can_be_told_from_its_text() {
    let mut rng = rng(6);
    let valuations: Vec<_> = (0..150).map(|_| valuation(&mut rng)).collect();
    // These terms hold no pointer.
    for rewrite in Rewrite::ALL.into_iter().filter(|rewrite| *rewrite != Rewrite::PointerCast) {
        let pairs: Vec<_> =
            conditions(7, 400).into_iter().filter_map(|old| Some((rewrite.of(&old, &valuations[0])?, old))).collect();
        assert!(pairs.len() > 20, "{rewrite:?}");
        for (new, old) in pairs {
            let (old_text, new_text) = (old.print(terms(), Default::default()), new.print(terms(), Default::default()));
            assert!(
                valuations.iter().all(|values| old.evaluate(values).unwrap() <= new.evaluate(values).unwrap()),
                "{new_text}"
            );
            assert!(implies(&old_text, &new_text), "the reducer cannot see that {old_text} implies {new_text}");
            if let Some(plain) = rewrite.undone(&new, &valuations[0]) {
                assert!(plain == old && implies(&new_text, &old_text), "{new_text}");
                assert!(valuations.iter().all(|values| old.evaluate(values) == new.evaluate(values)), "{new_text}");
            }
        }
    }
}

#[test]
fn most_questions_keep_to_a_focus_but_not_all() {
    let about_it = |leaning| {
        let (mut rng, muted) = (rng(1), Muted { leaning, ..Muted::default() });
        let mut asker = Asker::new(&SUBJECT, &muted, &Variant::default(), &mut rng);
        let assertions = (0..200).map(|_| asker.assertion(Aim::Fails));
        let has_it = |(site, condition): &(usize, Condition)| {
            condition.terms().into_iter().any(|term| SUBJECT.seed.sites[*site].terms[term].text == "v7")
        };
        assertions.filter(has_it).count()
    };
    let counts = [Leaning::default(), Leaning::towards(&["v7".into()].into(), &SUBJECT.seed)].map(about_it);
    assert!(counts[0] < 40 && (100..180).contains(&counts[1]), "{counts:?}");
}
