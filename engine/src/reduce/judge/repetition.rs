//! Evidence counts only if the analyzer gives it every time.

use anyhow::Result;

use super::{Dismissal, Judge, answer_of};
use crate::analyzer::{Exec, Reply};
use crate::process::Context;
use crate::question::Side;
use crate::reduce::{Confirmed, diagrams};

/// What is at stake.
#[derive(Clone, Copy)]
pub enum Stake {
    /// That a hit is kept, or counted for a finding.
    Hit,
    /// That an example is shown to the user.
    Finding,
}

impl Stake {
    /// How often an answer must be repeated.
    pub fn repeats(self) -> usize {
        match self {
            Self::Hit => 2,
            Self::Finding => 12,
        }
    }
}

impl Judge<'_> {
    pub fn repeat(&self, Confirmed { case, evidence }: &Confirmed, stake: Stake) -> Result<Result<(), Dismissal>> {
        let initial = evidence.initial.iter().map(|exec| (Side::Initial, exec));
        for (side, exec) in initial.chain([(Side::Transformed, &evidence.transformed)]) {
            let listing = case.shown_pair().side(side);
            require!(self.repeat_exec(exec, stake, |judge| judge.exec(&listing, case))?);
        }
        self.analyzer.check_version(&self.context).map(Ok)
    }

    pub fn repeat_diagram(&self, confirmed: &diagrams::Confirmed, stake: Stake) -> Result<Result<(), Dismissal>> {
        require!(self.repeat_exec(&confirmed.exec, stake, |judge| confirmed.case.ask(judge))?);
        self.analyzer.check_version(&self.context).map(Ok)
    }

    fn repeat_exec(
        &self,
        exec: &Exec,
        stake: Stake,
        again: impl Fn(&Judge) -> Result<Exec>,
    ) -> Result<Result<(), Dismissal>> {
        // A crash that our limit on memory has caused must not repeat.
        let context = Context { spares_allocations: matches!(exec.reply, Reply::Crashed(_)), ..self.context.clone() };
        let judge = Judge::new(self.analyzer, self.toolchain, self.limit, &context);
        Ok(match self.analyzer.dissent(exec, stake.repeats(), || again(&judge))? {
            None => Ok(()),
            Some(other) if other.reply.is_telling() => {
                Err(Dismissal::Holds("the analyzer gives different answers to the same input".into()))
            }
            Some(other) => answer_of(&other).map(drop),
        })
    }
}
