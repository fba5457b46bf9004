//! Changes a program a little, at random, so that it may take an analyzer somewhere new.
//!
//! A mutant usually compiles, and often has undefined behaviour. Whoever keeps one must ask a compiler.

mod calls;
mod declarations;
mod expressions;
mod operands;
mod splice;
mod statements;
#[cfg(test)]
mod tests;

use bstr::BString;
use rand_chacha::ChaCha8Rng;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::sites::Walk;
use crate::c::edit::{self, Edit};
use crate::c::syntax::Tree;
use operands::Mutator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Mutation {
    ChangeOperator,
    ChangeOperand,
    WrapOperand,
    FixInput,
    ChangePointer,
    ChangeType,
    ChangeStorage,
    AddAttribute,
    DeleteStatement,
    RepeatStatement,
    WrapStatement,
    AddAssignment,
    AddObject,
    AddAccess,
    AddFunction,
    /// Of the library's functions that only compute, or of a compiler's built-ins.
    AddCall,
    /// Of those that work on files, sockets, signals or the environment.
    AddSystemCall,
    /// Some statements of another program, with what they need.
    Splice,
}

impl Mutation {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the mutant of a program with witnesses usually has some too.
    pub fn mostly_stays_defined(self) -> bool {
        !matches!(self, Self::ChangePointer | Self::AddAccess | Self::AddCall | Self::AddSystemCall)
    }

    /// `None` if the program has no place for it. Only a splice needs the `donor`.
    pub fn apply(self, text: &[u8], donor: &[u8], rng: &mut ChaCha8Rng) -> Option<BString> {
        let tree = Tree::parse_around_errors(text).ok()?;
        let mut mutator = Mutator::new(text, tree.root(), Walk::of(&tree, text), rng);
        let edits: Vec<Edit> = match self {
            Self::ChangeOperator => mutator.change_operator(),
            Self::ChangeOperand => mutator.change_operand(),
            Self::WrapOperand => mutator.wrap_operand(),
            Self::FixInput => mutator.fix_input(),
            Self::ChangePointer => mutator.change_pointer(),
            Self::ChangeType => mutator.change_type(),
            Self::ChangeStorage => mutator.change_storage(),
            Self::AddAttribute => mutator.add_attribute(),
            Self::DeleteStatement => mutator.delete_statement(),
            Self::RepeatStatement => mutator.repeat_statement(),
            Self::WrapStatement => mutator.wrap_statement(),
            Self::AddAssignment => mutator.add_assignment(),
            Self::AddObject => mutator.add_object(),
            Self::AddAccess => mutator.add_access(),
            Self::AddFunction => mutator.add_function(),
            Self::AddCall => mutator.add_calls(calls::COMPUTING),
            Self::AddSystemCall => mutator.add_calls(calls::SYSTEM),
            Self::Splice => mutator.splice(donor),
        }?;
        Some(edit::apply(text, edits)).filter(|mutant| mutant != text)
    }
}
