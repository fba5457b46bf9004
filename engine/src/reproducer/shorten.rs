//! Leaves out the harness's arguments that a bug does not need. The finding's own options were reduced with it.
//!
//! Many of those arguments keep an analyzer from being wrong on purpose, as it is when it cuts a loop short. So those
//! that make it tell of a cut stay until all others are settled, and those against a cut that it would not tell of
//! stay wherever the program allows one.

use anyhow::Result;
use sherlock_config::adapter::InReports;

use super::search::{Attempt, Omitted, Search};
use crate::analyzer::Spelling;
use crate::c::Outline;
use crate::c::lexer::line_at;
use crate::interrogate::Claim;

impl Search<'_> {
    /// `None` if the bug does not show in this spelling, even with every argument.
    pub(super) fn shorten(&self, spelling: Spelling, measure: &Attempt) -> Result<Option<Attempt>> {
        let Some(mut best) = self.repeat(spelling, &self.tables_that_are(&[InReports::Never]), measure)? else {
            return Ok(None);
        };
        // A proof stays lost without an argument that helps to prove, but the baseline may then lose it too.
        if self.case.claim == Claim::LostProof {
            return Ok(Some(best));
        }
        for tables in [self.dispensable_tables(&best), self.tables_that_are(&[InReports::ToCheck])] {
            best = self.omit_some_of(tables, best, spelling, measure)?;
        }
        Ok(Some(best))
    }

    fn dispensable_tables(&self, attempt: &Attempt) -> Omitted {
        let is_outside_main = attempt.runs.iter().any(|run| {
            let text = run.text.as_bytes();
            let main = Outline::of(text).main().map(|body| line_at(text, body.start)..=line_at(text, body.end));
            run.line.is_some_and(|line| main.is_none_or(|main| !main.contains(&(line - 1))))
        });
        let mut kinds = vec![InReports::IfNeeded];
        kinds.extend((self.case.assertion_count() == 0).then_some(InReports::WithAssertions));
        kinds.extend((!Outline::of(&self.case.pair.code).repeats()).then_some(InReports::WithLoops));
        kinds.extend((!is_outside_main).then_some(InReports::OutsideMain));
        self.tables_that_are(&kinds)
    }

    fn omit_some_of(
        &self,
        tables: Omitted,
        mut best: Attempt,
        spelling: Spelling,
        measure: &Attempt,
    ) -> Result<Attempt> {
        // Mostly all can go at once. Otherwise the later ones go first, since the earlier may have to stay beside them.
        let one_by_one = tables.iter().rev().filter(|_| tables.len() > 1).map(|&table| Omitted::from([table]));
        for more in std::iter::once(tables.clone()).chain(one_by_one) {
            let omitted = self.without_those_that_must_stay(&best.omitted | &more, spelling);
            if !omitted.is_subset(&best.omitted) {
                best = self.repeat(spelling, &omitted, measure)?.unwrap_or(best);
            }
        }
        Ok(best)
    }

    fn without_those_that_must_stay(&self, mut omitted: Omitted, spelling: Spelling) -> Omitted {
        let commands =
            self.subjects.iter().map(|subject| self.command(subject, spelling, &omitted).arguments.join(" "));
        let commands: Vec<String> = commands.collect();
        omitted.retain(|&table| {
            let stays_beside = self.analyzer.adapter.arguments[table].stays_beside.as_ref();
            stays_beside.is_none_or(|pattern| !commands.iter().any(|command| pattern.is_match(command)))
        });
        omitted
    }
}
