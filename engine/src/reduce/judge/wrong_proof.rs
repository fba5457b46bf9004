//! The trial of a proof that a native run violates.

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::BString;

use super::{Caveats, Dismissal, Evidence, Judge, Judgement, Replayed, TestOrder, answer_of, unless};
use crate::analyzer::{Reply, Scope};
use crate::native::{Replay, Rigor, RunOutcome};
use crate::question::{Listing, QuestionId, Side};
use crate::reduce::{Case, doubts};

type Witnessed = (QuestionId, (BString, Vec<String>), Caveats);

impl Judge<'_> {
    pub(super) fn wrong_proof(
        &self,
        case: &Case,
        rigor: Rigor,
        order: TestOrder,
        allowed: Option<&Caveats>,
    ) -> Result<Judgement> {
        let listing = case.pair.side(Side::Transformed);
        let all: BTreeSet<_> = listing.assertions().map(|(_, id)| id).collect();
        require!(unless(
            all.is_empty() || self.analyzer.needs_a_lone_assertion() && (all.len() > 1 || case.isolated),
            "it needs exactly one plain assertion"
        ));
        require!(self.may_be_run(case));

        // Most steps that change the run fail natively, and that spares an exec. For the others it is the reverse.
        let early = match rigor {
            Rigor::Quick if all.len() == 1 && order == TestOrder::NativeFirst => {
                Some(require!(self.witness(&listing, case, &all, rigor, allowed)?))
            }
            _ => None,
        };
        let exec = self.ask(case, Side::Transformed, rigor)?;
        let holds = || Dismissal::Holds("the analyzer does not prove the assertion".into());
        if exec.has_objected {
            return Ok(Err(holds()));
        }
        let answer = require!(answer_of(&exec));
        // Among other verdicts, silence may only mean that it left one out.
        let silence = self.analyzer.adapter.output.silence.filter(|_| all.len() > 1);
        let is_proved =
            |id: &QuestionId| answer.proves(*id) == Some(true) && answer.verdicts.get(id) != silence.as_ref();
        let proved: BTreeSet<_> = all.iter().copied().filter(is_proved).collect();
        if proved.is_empty() {
            return Ok(Err(holds()));
        }
        require!(unless(answer.scope != Scope::Complete, "the analyzer's answer is bounded"));
        let (culprit, replay, mut caveats) = match early {
            Some(witnessed) => witnessed,
            None => require!(self.witness(&listing, case, &proved, rigor, allowed)?),
        };
        caveats.alarms = answer.alarms.len();
        require!(caveats.within(allowed));
        if !answer.alarms.is_empty() {
            let lines: Option<BTreeSet<usize>> = answer.alarms.iter().map(|alarm| alarm.line).collect();
            let fenced = lines.and_then(|lines| Replay::stopping_before(&listing, &lines));
            let run =
                |fenced| Replay::new(&fenced, &case.inputs, &proved).run(self.toolchain, Rigor::Quick, &self.context);
            let avoids_alarms =
                fenced.map(run).transpose()?.is_some_and(|(outcome, ..)| outcome == RunOutcome::Fails(culprit));
            require!(unless(!avoids_alarms, "the witness passes through one of the analyzer's own alarms"));
        }
        if rigor == Rigor::Full {
            caveats.doubts = doubts::of_native_run(case, &replay.0, &caveats.warnings, self)?;
            caveats.doubts.extend(self.silent_limit(case)?);
            // Even an analyzer that mostly goes on after a failed assertion may say that no execution does.
            if all.len() > proved.len() {
                let (outcome, ..) =
                    Replay::new(&listing, &case.inputs, &all).run(self.toolchain, Rigor::Quick, &self.context)?;
                caveats
                    .doubts
                    .extend((outcome != RunOutcome::Fails(culprit)).then_some("another assertion fails first"));
            }
            if let Some(renamed) = doubts::renamed(&listing)? {
                let reply = self.exec(&renamed, case)?.reply;
                let is_the_same = matches!(reply, Reply::Answered(answer) if answer.proves(culprit) == Some(true));
                caveats.doubts.extend((!is_the_same).then_some("the proof depends on the name of a function"));
            }
        }
        Ok(Ok(Evidence { culprit: Some(culprit), transformed: exec, initial: None, replay: Some(replay), caveats }))
    }

    fn witness(
        &self,
        listing: &Listing,
        case: &Case,
        checked: &BTreeSet<QuestionId>,
        rigor: Rigor,
        allowed: Option<&Caveats>,
    ) -> Result<Result<Witnessed, Dismissal>> {
        let Replayed { outcome, replay, caveats, .. } =
            require!(self.replay(Replay::new(listing, &case.inputs, checked), listing, rigor, allowed)?);
        Ok(match outcome {
            RunOutcome::Fails(culprit) => Ok((culprit, replay, caveats)),
            _ => Err(Dismissal::Holds("no proved assertion fails on the witness's inputs".into())),
        })
    }
}
