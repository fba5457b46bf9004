//! What can be told of a suspicion before any reduction, to guess whether it is a known bug.

use std::collections::BTreeSet;

use crate::analyzer::Setting;
use crate::c::lexer::{self, Class, Constant, Token};
use crate::cause::RoughFingerprint;
use crate::interrogate::Claim;

pub struct Profile {
    pub key: DuplicateKey,
    /// The digest of its seed.
    pub seed: u64,
    pub seed_lines: usize,
    pub setting: Setting,
    /// A crash with a message needs none.
    pub shape: Option<AssertionShape>,
    /// It is only worked out for a suspicion that is to be screened.
    pub rough: Option<RoughFingerprint>,
}

/// Hits with the same key, under the options that matter, are taken for the same bug unreduced.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DuplicateKey {
    /// A crash's message tells its cause, on whatever seed.
    Message(String),
    /// Anything else is the same only on the same seed, with the same terms in its assertion.
    Seed { seed: u64, claim: Claim, terms: BTreeSet<String> },
}

impl DuplicateKey {
    /// `None` for a claim that is no crash, and for a bare signal, which many causes share.
    pub fn of_crash(claim: &Claim) -> Option<Self> {
        match claim {
            Claim::Crash(message) if !crate::analyzer::is_a_bare_signal(message) => {
                Some(Self::Message(message.clone()))
            }
            _ => None,
        }
    }
}

impl Profile {
    pub fn has_a_message(&self) -> bool {
        matches!(self.key, DuplicateKey::Message(_))
    }
}

/// What a suspicion looks like, whatever its seed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AssertionShape(Claim, BTreeSet<&'static str>);

impl AssertionShape {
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
