//! A campaign's side of coverage: what it makes of new blocks, of mutants and of other tasks' programs.

use std::time::{Duration, Instant};

use super::Campaign;
use crate::analyzer::Reply;
use crate::campaign::guidance::{Guidance, Program, Saved, Scouted, worth};
use crate::campaign::jobs::Job;
use crate::campaign::language::{Answered, AnyIteration};
use crate::campaign::queue::SeedId;
use crate::campaign::steering::SeedSource;
use crate::campaign::visit;
use crate::interrogate::{Admission, Claim, Ruling, Suspicion};

/// No visit has this number.
const NO_VISIT: u64 = 0;
/// How often a task of a job array looks at the corpus of another.
const BORROWING_INTERVAL: Duration = Duration::from_secs(10);
/// What new blocks count for as news, by their worth.
const NEWS_OF_BLOCKS: f64 = 0.3;

impl Campaign {
    /// `saved` is what this campaign had, in an earlier run or with an earlier build.
    pub(super) fn start_guidance(&mut self, saved: Saved) {
        let setup = self.tools.setup.clone();
        self.guidance = match &setup.tracer {
            Some(Ok(tracer)) => Some(Guidance::new(tracer.clone(), setup.random_seed, self.tally.status.execs)),
            Some(Err(why)) => {
                self.tell(format!("going on without coverage: {why}"));
                None
            }
            None => None,
        };
        if self.guidance.is_some() { self.take_saved(saved) } else { self.dormant_corpus = saved }
    }

    pub(super) fn take_saved(&mut self, saved: Saved) {
        if let Some(Err(error)) = self.guidance.as_mut().map(|guidance| guidance.take_in(saved)) {
            self.fail(error);
        }
    }

    /// Each of the other tasks has its turn, so that a large array costs each task no more than a small one.
    pub(super) fn next_borrowing(&mut self) -> Option<Job> {
        let (setup, (due, turns)) = (&self.tools.setup, self.borrowing);
        let share =
            setup.run.share.as_ref().filter(|share| share.count > 1 && setup.mutates() && Instant::now() >= due)?;
        self.borrowing = (Instant::now() + BORROWING_INTERVAL, turns + 1);
        let (stem, _) = self.tally.status.name.rsplit_once('.')?;
        Some(Job::Borrow { lender: format!("{stem}.{}", (share.index + 1 + turns % (share.count - 1)) % share.count) })
    }

    pub(super) fn scouting_job(&mut self) -> Option<Job> {
        let supply = &self.queue.supply;
        let recipes = self
            .guidance
            .as_mut()?
            .recipes(&self.tools.setup, &self.steering, |rng| supply.program_to_scout(&self.steering, rng));
        Some(Job::Scout(recipes))
    }

    /// For an iteration of a visit to `seed`.
    pub(super) fn take_new_blocks(&mut self, seed: SeedId, iteration: &AnyIteration, answered: &Answered) {
        let (setup, new_blocks) = (self.tools.setup.clone(), &answered.new_blocks);
        let Some(guidance) = self.guidance.as_mut().filter(|_| !new_blocks.is_empty()) else { return };
        let options = setup.analyzer.only_random_options(iteration.setting());
        let is_kept = setup.is_guided() && !matches!(answered.exec.reply, Reply::Crashed(_));
        let text = iteration.program_text().filter(|_| is_kept);
        guidance.note_discovery(text.map(|text| Program::new(text, options)), new_blocks);
        if setup.is_guided() {
            self.credit(seed, &iteration.setting().options, NEWS_OF_BLOCKS * worth(new_blocks.len()), Duration::ZERO);
            if let SeedId::Made(generated) = seed {
                self.queue.supply.note_new_blocks(generated, new_blocks.len());
            }
        }
    }

    pub(super) fn take_scouted(&mut self, parents: &[SeedId], scouted: Vec<Scouted>, took: Duration) {
        let setup = self.tools.setup.clone();
        for scouted in scouted {
            let is_kept = self.guidance.as_mut().is_some_and(|guidance| guidance.take_scouted(&scouted));
            self.steering.note_mutant(scouted.new_blocks > 0);
            if let SeedId::Made(generated) = scouted.parent {
                self.queue.supply.note_use(generated);
                self.queue.supply.note_new_blocks(generated, scouted.new_blocks);
            }
            let Scouted { parent, iteration, exec, .. } = scouted;
            let suspicion = match &exec.reply {
                Reply::Crashed(message) => Some(Suspicion::of(&iteration, Claim::Crash(message.clone()), Vec::new())),
                _ => None,
            };
            let admission = if is_kept { Admission::Accepted } else { Admission::Rejected };
            let (seed, iteration) = (parent, AnyIteration::Program(iteration));
            let ruling = Ruling { admission, ..Ruling::default() };
            let row = visit::row(&setup, &self.queue.path(seed), &iteration, &exec, &ruling, self.started.elapsed());
            self.tally.count_iteration(&row, &exec.reply, &ruling);
            match suspicion {
                Some(suspicion) => {
                    let trial = self.take_suspicion(NO_VISIT, seed, iteration.into(), suspicion, row);
                    self.held_jobs.extend(trial);
                }
                None => self.record(seed, row),
            }
        }
        self.guidance.iter_mut().for_each(|guidance| guidance.finish(parents));
        self.steering.note_time_on_mutants(took.as_secs_f64());
        self.queue.supply.charge(SeedSource::Mutants, took.as_secs_f64(), &self.steering);
    }
}
