//! A campaign's baseline: opens it, and puts iterations to it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use sherlock_config::Campaign;

use super::language::AnyIteration;
use super::setbacks::Sought;
use super::settings::RunSettings;
use crate::analyzer::{Analyzer, Answer, Build, Exec, Reply, Scope, Setting, Verdict};
use crate::interrogate::{Claim, Iteration, IterationKind, Suspicion};
use crate::process::Context;
use crate::question::{QuestionId, Role};
use crate::trial::{Bench, SLOWDOWN, blaming_the_baseline, setting_for_the_baseline, slow_from};

/// To look for lost proofs takes a second exec, so only one iteration in so many does.
const ITERATIONS_PER_COMPARISON: u64 = 3;

/// A gate fails if either build cannot be calibrated, which a busy machine must not bring about.
pub const CALIBRATION_LIMIT: Duration = Duration::from_secs(60);

pub struct Baseline {
    pub analyzer: Analyzer,
    /// How long it takes for a trivial program.
    quickest: Duration,
}

impl Baseline {
    /// A baseline that cannot be trusted would pass or fail a build for no reason, so any flaw is an error.
    pub fn open(build: &Path, config: &Campaign, run: &RunSettings, context: &Context) -> Result<Self> {
        let open = || {
            let Build { adapter, bin, .. } = Build::choose(&config.analyzer, Some(build), context)?;
            let analyzer = (run.open_analyzer)(adapter, bin.as_deref(), context)?;
            let limit = config.timeout.unwrap_or(analyzer.usual_timeout()).max(CALIBRATION_LIMIT);
            if !config.skip_calibration {
                let calibration = analyzer.calibrate_once(limit, context)?;
                calibration.map_err(|flaw| anyhow!("it fails its calibration: {}\n{}", flaw.problem, flaw.evidence))?;
            }
            let setting = Setting::fixed(config.options.clone().unwrap_or_default());
            if config.skip_calibration || !setting.options.is_empty() {
                analyzer.try_options(&setting, false, limit, context)?.map_err(|flaw| anyhow!(flaw.problem))?;
            }
            anyhow::Ok(Self { quickest: analyzer.probe(&setting, limit, context)?, analyzer })
        };
        open().with_context(|| format!("cannot use {} as the baseline", build.display()))
    }

    /// Whether it answers a trivial program under these options.
    pub fn takes(&self, setting: &Setting, limit: Duration, context: &Context) -> Result<bool> {
        blaming_the_baseline(self.analyzer.drop_failing_options(setting, limit, context))?;
        Ok(self.analyzer.without_dropped(setting) == *setting)
    }

    fn ask(&self, iteration: &Iteration, limit: Duration, bench: &Bench) -> Result<Exec> {
        let setting = setting_for_the_baseline(&iteration.setting, bench.analyzer, &self.analyzer);
        let ask = || {
            let exec = self.analyzer.ask(&iteration.listing(), &setting, true, limit, &bench.context)?;
            // A limit that was meant to be too short tells nothing of the baseline.
            if exec.reply == Reply::Refused || exec.reply == Reply::TimedOut && limit >= bench.full_limit {
                self.analyzer.probe(&setting, bench.full_limit, &bench.context)?;
            }
            Ok(exec)
        };
        blaming_the_baseline(ask())
    }

    /// What is left of a suspicion without the wrong answers that the baseline gives too.
    pub fn unshared(
        &self,
        iteration: &AnyIteration,
        suspicion: &Suspicion,
        bench: &Bench,
    ) -> Result<Option<Suspicion>> {
        let mut suspicion = suspicion.clone();
        let is_shared = match (iteration, &suspicion.claim) {
            // One exec tells of all the assertions, so that an old bug in the first hides no new one in the others.
            (AnyIteration::Program(iteration), Claim::WrongProof | Claim::FalseAlarm) => {
                let Reply::Answered(answer) = self.ask(iteration, bench.full_limit, bench)?.reply else {
                    return Ok(Some(suspicion));
                };
                let claim = suspicion.claim.clone();
                suspicion.retain_culprits(|id| match claim {
                    Claim::FalseAlarm => answer.verdicts.get(&id) != Some(&Verdict::Refuted),
                    _ => answer.proves(id) != Some(true),
                });
                suspicion.culprits.is_empty()
            }
            _ => match iteration.cases(&suspicion, bench.analyzer).first() {
                Some(case) => bench.is_in_baseline(case)?,
                None => false,
            },
        };
        Ok((!is_shared).then_some(suspicion))
    }

    /// The suspicion of a lost proof or of a slowdown. `exec` is that of the build under test.
    pub fn setback(
        &self,
        iteration: &AnyIteration,
        exec: &Exec,
        sought: Sought,
        bench: &Bench,
    ) -> Result<Option<Suspicion>> {
        let AnyIteration::Program(iteration) = iteration else { return Ok(None) };
        if !matches!(iteration.kind, IterationKind::Open | IterationKind::Transform(..)) {
            return Ok(None);
        }
        if sought.slowdowns && exec.wall >= slow_from(self.quickest) {
            let before = self.ask(iteration, exec.wall / SLOWDOWN, bench)?;
            if matches!(before.reply, Reply::Answered(_)) && exec.wall >= slow_from(before.wall) {
                return Ok(Some(Suspicion::of(iteration, Claim::Slowdown, Vec::new())));
            }
        }
        // A visit's first iteration only asks what is reachable, and its second has the first batch of questions.
        if !sought.lost_proofs || iteration.id % ITERATIONS_PER_COMPARISON != 2 {
            return Ok(None);
        }
        let mut culprits = open_assertions(iteration, &exec.reply);
        if culprits.is_empty() {
            return Ok(None);
        }
        let Reply::Answered(before) = self.ask(iteration, bench.full_limit, bench)?.reply else { return Ok(None) };
        culprits.retain(|id| before.calls_safe() && before.proves(*id) == Some(true));
        Ok((!culprits.is_empty()).then(|| Suspicion::of(iteration, Claim::LostProof, culprits)))
    }
}

/// Those that are neither proved nor refuted, and that no witness fails.
fn open_assertions(iteration: &Iteration, reply: &Reply) -> Vec<QuestionId> {
    let (variant, witnesses) = (&iteration.variant, iteration.subject.witnesses());
    let is_open = |id| match reply {
        Reply::Answered(Answer { scope: Scope::Complete, verdicts, .. }) => {
            verdicts.get(&id) == Some(&Verdict::Unknown)
        }
        other => *other == Reply::GaveUp,
    };
    let horizons: Vec<_> = witnesses.iter().map(|witness| (witness, witness.horizon(variant))).collect();
    let open = variant.with_role(Role::Assertion).filter(|assertion| {
        let fails = || horizons.iter().any(|(witness, horizon)| witness.failure(assertion, *horizon).is_some());
        is_open(assertion.id) && !witnesses.is_empty() && !fails()
    });
    open.map(|assertion| assertion.id).collect()
}
