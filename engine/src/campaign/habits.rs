//! Learns which kinds of question keep leading to a known finding, on whatever seed.
//!
//! Once they do, only a sample of their hits is tried and reduced. One that turns out to be
//! something else ends the habit.

use std::collections::{BTreeSet, HashMap};

use crate::c::lexer::{self, Class, Constant, Token};
use crate::interrogate::Claim;
use crate::reduce::Kind;

/// So many reductions in a row make a habit.
const LEAST_RUN: u32 = 3;
/// One hit in so many is still tried. A thinner sample would hide a rare bug behind a common one.
const SAMPLE: u32 = 10;

/// What a suspicion looks like, whatever its seed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Look(Claim, BTreeSet<&'static str>);

impl Look {
    /// `condition` is that of the assertion with the wrong verdict.
    pub fn of(claim: &Claim, condition: &str) -> Self {
        let mark = |token: &Token| match (token.text(), lexer::constant(token)) {
            _ if condition == "0" => Some("reachability"),
            ("!", _) => Some("not"),
            ("&&", _) => Some("and"),
            ("||", _) => Some("or"),
            ("void" | "->" | "[" | ".", _) => Some("memory"),
            ("char" | "short" | "int" | "long" | "unsigned" | "_Bool", _) => Some("conversion"),
            (text, Some(Constant::Integer(_))) => text.ends_with(char::is_alphabetic).then_some("conversion"),
            _ => (token.class == Class::Number).then_some("float"),
        };
        let marks: BTreeSet<_> = lexer::tokens(condition.as_bytes()).iter().filter_map(mark).collect();
        // What else a compound condition holds is mostly chance.
        let joins: BTreeSet<_> = marks.iter().copied().filter(|mark| ["and", "or"].contains(mark)).collect();
        Self::with_marks(claim, if joins.is_empty() { marks } else { joins })
    }

    pub fn with_marks(claim: &Claim, marks: BTreeSet<&'static str>) -> Self {
        Self(claim.clone(), marks)
    }
}

struct Habit {
    finding: (u64, Kind),
    /// Those without which the finding does not show.
    options: Vec<Vec<String>>,
    /// The reductions in a row that came to it, and the hits taken for it since the last sample.
    run: u32,
    untried: u32,
}

pub fn has_options(options: &[Vec<String>], needed: &[Vec<String>]) -> bool {
    needed.iter().all(|option| options.contains(option))
}

impl Habit {
    fn covers(&self, options: &[Vec<String>]) -> bool {
        has_options(options, &self.options)
    }
}

#[derive(Default)]
pub struct Habits(HashMap<Look, Vec<Habit>>);

impl Habits {
    /// A hit under `options` was reduced to `finding`, which needs only `needed`.
    pub fn learn(&mut self, look: Look, options: &[Vec<String>], finding: (u64, Kind), needed: &[Vec<String>]) {
        let habits = self.0.entry(look).or_default();
        habits.retain(|habit| habit.finding == finding || !habit.covers(options));
        match habits.iter_mut().find(|habit| habit.finding == finding && habit.covers(options)) {
            Some(habit) => habit.run += 1,
            None => habits.push(Habit { finding, options: needed.to_vec(), run: 1, untried: 0 }),
        }
    }

    pub fn has_one_for(&self, look: &Look, options: &[Vec<String>]) -> bool {
        self.0.get(look).into_iter().flatten().any(|habit| habit.run >= LEAST_RUN && habit.covers(options))
    }

    /// The finding to count such a hit for, unless it is to be tried.
    pub fn guess(&mut self, look: &Look, options: &[Vec<String>]) -> Option<(u64, Kind)> {
        let habit = self.0.get_mut(look)?.iter_mut().find(|habit| habit.run >= LEAST_RUN && habit.covers(options))?;
        habit.untried = (habit.untried + 1) % SAMPLE;
        (habit.untried > 0).then_some(habit.finding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_habit_forms_is_sampled_and_ends_with_news() {
        let look = |condition| Look::of(&Claim::WrongProof, condition);
        let options = |words: &[&str]| words.iter().map(|word| vec![word.to_string()]).collect::<Vec<_>>();
        let (known, both, mut habits) = ((1, Kind::Soundness), options(&["-a", "-b"]), Habits::default());
        for condition in ["x < 1 && y", "a[0] && b > 2u", "p && q"] {
            assert_eq!(habits.guess(&look(condition), &both), None);
            habits.learn(look(condition), &both, known, &options(&["-a"]));
        }
        assert_eq!(habits.guess(&look("x < 1"), &both), None);
        assert_eq!(habits.guess(&look("x && y"), &options(&["-b"])), None);
        let guesses: Vec<_> = (0..20).filter_map(|_| habits.guess(&look("x && y"), &options(&["-a"]))).collect();
        assert_eq!(guesses, [known; 18]);

        habits.learn(look("x && y"), &both, (2, Kind::Soundness), &both);
        assert_eq!(habits.guess(&look("x && y"), &both), None);
    }
}
