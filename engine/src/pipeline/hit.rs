//! Takes a stored hit through every step, and stores what becomes of it.

use std::path::PathBuf;

use anyhow::Result;

use super::bundling::{bundle_of, record_of};
use super::confirm::{confirm, despite_a_hiccup};
use super::difference::{keep_the_difference, spare_if_mended};
use super::filing::{self, Filed};
use super::other_bugs::OtherBug;
use super::shrink::{Reducers, Shrunk};
use super::variety::is_better;
use crate::cause::{Fingerprint, Symptom};
use crate::native::Rigor;
use crate::reduce::Effort;
use crate::store::{Account, Bundle, Label, Log, Record, Stage, Store, StoredCase, Task, read_original};
use crate::trial::{Bench, Case, Certainty, Confirmed, Dismissal, Facts, ProgramCase, Reason, Repetitions, repeat};

const DELETED: &str = "its folder was deleted";
pub(super) const MENDED: &str = "the build that has replaced its own does not have it";

/// Where a hit waits for its reduction.
#[derive(Clone, Copy)]
pub enum StoredHit<'a> {
    Pending(&'a Task, u64),
    /// It is the best example of this finding.
    Listed(u64),
}

/// What has become of a hit. All of it is on disk.
#[derive(Debug)]
pub enum Fate {
    /// It is an example of that finding, or is counted for it. The record is of what it was reduced to.
    Filed {
        id: u64,
        is_new: bool,
        record: Box<Record>,
    },
    /// It is smaller, and waits for more time.
    CutShort(Box<Record>),
    Dismissed(Dismissal),
    /// It stays as it was, for a reason that may pass.
    Postponed(Dismissal),
    /// The user has removed it.
    Deleted,
}

pub struct Pipeline<'a> {
    pub store: &'a Store,
    pub bench: &'a Bench<'a>,
    /// The name or path by which the analyzer was chosen.
    pub adapter: &'a str,
    pub log: Option<&'a Log>,
    pub reducers: Reducers,
    pub effort: Effort<'a>,
    /// Whether `bug_files/0` shows each better pair.
    pub shows_progress: bool,
    /// Whether a labelled finding keeps its own files. Only the user may ask for those to change.
    pub spares_labelled_findings: bool,
    /// Whether the bench is a gate's, whose build takes over the hits of the builds before it.
    pub is_in_a_gate: bool,
    /// What it is told of may be tried once the hit has been filed.
    pub on_other_bug: &'a (dyn Fn(OtherBug) + Sync),
}

/// A hit as it was read. Nothing later depends on its folder, which the user may remove.
struct Loaded<'a> {
    place: StoredHit<'a>,
    case: Case,
    bundle: Bundle,
    original: Bundle,
}

impl std::fmt::Display for StoredHit<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Pending(_, number) => write!(f, "hit {number}"),
            Self::Listed(id) => write!(f, "finding {id}"),
        }
    }
}

impl StoredHit<'_> {
    pub fn folder(self, store: &Store) -> PathBuf {
        match self {
            Self::Pending(task, number) => task.folder_of(number),
            Self::Listed(id) => store.folder_of(id),
        }
    }
}

/// Settles a pending hit that is taken for a known finding, or for another pending hit.
pub fn count_without_reducing(hit: u64, account: Account, task: &Task) -> Result<()> {
    match &account {
        Account::Finding(id) => task.log.info(&format!("counted hit {hit} unreduced: finding {id}")),
        Account::Pending(other) => task.log.info(&format!("counted hit {hit} with hit {other}")),
        Account::Dismissed(why) => task.log.info(&format!("dismissed hit {hit}: {why}")),
    }
    task.settle(hit, account)
}

impl Pipeline<'_> {
    pub fn reduce_and_file(&self, place: StoredHit) -> Result<Fate> {
        let hit = match self.load(place) {
            Ok(hit) => hit,
            Err(_) if !place.folder(self.store).exists() => return self.note_deletion(place),
            Err(error) => {
                return Ok(
                    self.postpone(place, Dismissal::unfit("it cannot be read").with_detail(format!("{error:#}")))
                );
            }
        };
        if let Err(dismissal) = spare_if_mended(&hit.bundle.record) {
            return Ok(self.postpone(place, dismissal));
        }
        self.show(hit.case.program());
        let confirmed = match confirm(&hit.case, self.bench, Rigor::Full, None)? {
            Ok(confirmed) => confirmed,
            Err(dismissal) => return self.dismiss(&hit, &hit.bundle, dismissal),
        };
        if !hit.bundle.record.reduced
            && let Err(dismissal) = keep_the_difference(&hit.bundle.record, &confirmed)
        {
            return Ok(self.postpone(place, dismissal));
        }
        let on_progress = |case: &ProgramCase, pass: &str| {
            (self.effort.on_progress)(case, pass);
            self.show(Some(case));
        };
        let effort = Effort { on_progress: &on_progress, ..self.effort };
        let shrunk = match self.shrink(confirmed, &hit.bundle.record.origin, effort)? {
            Ok(shrunk) => shrunk,
            Err(dismissal) => return self.dismiss(&hit, &hit.bundle, dismissal),
        };
        if let Err(dismissal) = keep_the_difference(&hit.bundle.record, &shrunk.best) {
            return Ok(self.postpone(place, dismissal));
        }
        self.show(shrunk.best.case.program());
        if let Some(disagreement) = self.bench.take_disagreement() {
            self.note(&format!("took back a step in the reduction of {place}: {disagreement}"));
        }
        let stays_listed = self.is_listed_for_good(&hit)?;
        let bundle = self.bundle_of(&shrunk, &hit.bundle.record, stays_listed);
        if shrunk.fingerprint.is_none() {
            return self.keep_progress(&hit, &shrunk.best, bundle);
        }
        let caveats = &shrunk.best.evidence.caveats;
        let is_refused = caveats.certainty() == Some(Certainty::Refused) && !stays_listed;
        if let Some(doubt) = caveats.all_doubts().next().filter(|_| is_refused || !caveats.doubts.is_empty()) {
            return self.dismiss(&hit, &bundle, Dismissal::new(Reason::Doubted, doubt));
        }
        let only_counted_for = match place {
            StoredHit::Pending(..) => filing::only_counted_for(&bundle, self.store)?,
            StoredHit::Listed(_) => None,
        };
        let repetitions = if only_counted_for.is_some() { Repetitions::ForAHit } else { Repetitions::ForAnExample };
        // An external reducer that is interrupted keeps its best result, and nothing more can be run.
        let is_interrupted = self.reducers.external.is_some() && self.bench.context.stop.is_raised();
        if !is_interrupted
            && let Err(dismissal) =
                despite_a_hiccup(&hit.case, self.bench, || repeat(&shrunk.best, self.bench, repetitions))?
        {
            return self.dismiss(&hit, &bundle, dismissal);
        }
        self.file(&hit, bundle, only_counted_for)
    }

    fn load<'h>(&self, place: StoredHit<'h>) -> Result<Loaded<'h>> {
        let folder = place.folder(self.store);
        let (bundle, original) = (Bundle::read(&folder)?, read_original(&folder)?);
        Ok(Loaded { place, case: StoredCase::read(&folder)?.case, bundle, original })
    }

    /// Whether the hit is a finding that the interpreter may add its answer to, but may not take off the list of bugs.
    fn is_listed_for_good(&self, hit: &Loaded) -> Result<bool> {
        let StoredHit::Listed(id) = hit.place else { return Ok(false) };
        let is_labelled = self.store.uncounted_finding(id)?.is_some_and(|finding| finding.triage.label != Label::New);
        let record = &hit.bundle.record;
        // Only its reduction shows whether it meets a declared limit.
        let is_listed_early = !record.reduced && record.certainty() == Some(Certainty::Certified);
        Ok(record.doubt().is_none() && (is_labelled || !(record.is_uncertified() || is_listed_early)))
    }

    fn note(&self, message: &str) {
        if let Some(log) = self.log {
            log.info(message);
        }
    }

    fn show(&self, case: Option<&ProgramCase>) {
        if let Some(case) = case.filter(|_| self.shows_progress) {
            // If the disk is at fault, filing will say so.
            let _ = self.store.show_progress(case);
        }
    }

    pub(super) fn bundle_of(
        &self,
        Shrunk { best, fingerprint }: &Shrunk,
        earlier: &Record,
        stays_listed: bool,
    ) -> Bundle {
        let (analyzer, facts) = (self.bench.analyzer, Facts::of(&best.case, &best.evidence));
        let doubt = match &facts.certificate {
            _ if stays_listed => None,
            Some(it) if it.status == Certainty::Unsupported => Some(it.answer.clone()),
            _ => fingerprint.as_ref().and_then(|fingerprint| self.declared_limit(best, fingerprint)),
        };
        let stage = doubt.map_or(Stage::Reduced, Stage::Doubted);
        let record = record_of(&best.case, facts, analyzer, self.adapter, earlier.origin.clone());
        let record =
            Record { kept: earlier.kept, arrival: earlier.arrival.clone(), cause: fingerprint.clone(), ..record };
        let record = match fingerprint {
            None => record.at_stage(Stage::CutShort),
            // Scripts may know a finding by its signature.
            Some(_) if earlier.reduced && earlier.kind == record.kind => {
                Record { signature: earlier.signature.clone(), ..record }.at_stage(stage)
            }
            Some(fingerprint) => Record { signature: fingerprint.signature(&best.case), ..record }.at_stage(stage),
        };
        bundle_of(best, record, analyzer)
    }

    /// No limit excuses a crash.
    fn declared_limit(&self, best: &Confirmed, fingerprint: &Fingerprint) -> Option<String> {
        let case = best.case.program().filter(|_| !matches!(fingerprint.symptom, Symptom::Crash(_)))?;
        let output = &best.evidence.transformed.output;
        self.bench.analyzer.declared_limit(&fingerprint.needs, output, &case.setting).map(str::to_owned)
    }

    fn note_deletion(&self, place: StoredHit) -> Result<Fate> {
        if let StoredHit::Pending(task, number) = place {
            count_without_reducing(number, Account::Dismissed(DELETED.into()), task)?;
        }
        Ok(Fate::Deleted)
    }

    fn postpone(&self, place: StoredHit, dismissal: Dismissal) -> Fate {
        if let Some(log) = self.log {
            log.warn(&format!("left {place} for `sherlock min` or the next run: {dismissal}"));
        }
        Fate::Postponed(dismissal)
    }

    pub(super) fn lock(&self) -> Result<crate::store::LockedFindings<'_>> {
        self.store.lock_findings(|| self.bench.context.stop.is_raised())
    }

    fn keep_progress(&self, hit: &Loaded, best: &Confirmed, bundle: Bundle) -> Result<Fate> {
        match hit.place {
            StoredHit::Pending(task, number) => task.replace_pending(number, &bundle, &hit.original)?,
            StoredHit::Listed(id) => {
                // What is listed must be true at every moment.
                if best.evidence.caveats.has_doubts() || repeat(best, self.bench, Repetitions::ForAnExample)?.is_err() {
                    return Ok(Fate::CutShort(hit.bundle.record.clone().into()));
                }
                let locked = self.lock()?;
                match self.store.uncounted_finding(id)? {
                    Some(finding) if finding.is_provisional() => locked.replace_example(&finding, 0, &bundle, None)?,
                    _ => {}
                }
            }
        }
        let (place, from, to) = (hit.place, hit.bundle.record.lines, bundle.record.lines);
        self.note(&format!(
            "the reduction of {place} was cut short at {to} of {from} lines, and will be taken up again"
        ));
        Ok(Fate::CutShort(bundle.record.into()))
    }

    /// Another build than the one that showed a hit may just have the fix, so it has no say unless it has replaced
    /// that one, which can then never be asked again. Even so, a listed finding was true of its build.
    fn may_dismiss(&self, hit: &Loaded, dismissal: &Dismissal) -> bool {
        let (record, analyzer) = (&hit.bundle.record, self.bench.analyzer);
        match (dismissal.reason, hit.place) {
            _ if !dismissal.is_final() => false,
            (Reason::Disagreement, StoredHit::Listed(_)) => record.is_uncertified(),
            // That is a fact of the program alone.
            (Reason::Undefined | Reason::Disagreement, _) => true,
            _ if record.is_from(analyzer) => true,
            // What was found beside a baseline belongs to whichever build is put there.
            _ if record.comparison().is_some() && self.is_in_a_gate => true,
            (Reason::Doubted, _) | (_, StoredHit::Pending(..)) => record.is_superseded_by(analyzer),
            (_, StoredHit::Listed(_)) => false,
        }
    }

    fn dismiss(&self, hit: &Loaded, as_dismissed: &Bundle, dismissal: Dismissal) -> Result<Fate> {
        // A scheduler that cancels a job signals our children too, whose end then proves nothing.
        self.bench.context.stop.check()?;
        if !self.may_dismiss(hit, &dismissal) {
            return Ok(self.postpone(hit.place, dismissal));
        }
        let is_mended = dismissal.reason == Reason::OracleHolds && !hit.bundle.record.is_from(self.bench.analyzer);
        let dismissal = if is_mended { Dismissal::holds(MENDED).with_detail(dismissal.to_string()) } else { dismissal };
        let message = format!("dismissed {} in {}: {dismissal}", hit.place, hit.bundle.record.origin.seed);
        match hit.place {
            StoredHit::Pending(task, number) => {
                self.note(&message);
                task.dismiss_hit(number, &dismissal, as_dismissed, &hit.original)?;
            }
            StoredHit::Listed(id) => {
                let locked = self.lock()?;
                let Some(finding) = self.store.uncounted_finding(id)? else { return Ok(Fate::Deleted) };
                if !finding.is_on_probation() {
                    return Ok(Fate::Postponed(dismissal));
                }
                self.note(&message);
                // Without the interpreter, true examples may have been filed with a false one.
                if finding.record.is_uncertified() && filing::promote_next_example(&finding, &locked)? {
                    drop(locked);
                    return self.reduce_and_file(hit.place);
                }
                locked.withdraw(&finding, &dismissal)?;
            }
        }
        Ok(Fate::Dismissed(dismissal))
    }

    fn file(&self, hit: &Loaded, bundle: Bundle, only_counted_for: Option<u64>) -> Result<Fate> {
        let Filed { id, is_new } = match (hit.place, only_counted_for) {
            (_, Some(id)) => Filed { id, is_new: false },
            (StoredHit::Pending(..), None) => filing::file(&bundle, &hit.original, self.store, &self.lock()?)?,
            (StoredHit::Listed(id), None) => match self.refile(id, hit, &bundle)? {
                Some(id) => Filed { id, is_new: false },
                None => return Ok(Fate::Deleted),
            },
        };
        let (earlier, execs) = (&hit.bundle.record, self.bench.execs());
        self.note(&format!(
            "reduced {} in {} from {} to {} lines in {execs} execs: finding {id}",
            hit.place, earlier.origin.seed, earlier.lines, bundle.record.lines
        ));
        if let StoredHit::Pending(task, number) = hit.place {
            task.settle(number, Account::Finding(id))?;
        }
        Ok(Fate::Filed { id, is_new, record: bundle.record.into() })
    }

    /// Files what a finding's own example was reduced to. Returns the id that it now has, unless it is gone.
    fn refile(&self, id: u64, hit: &Loaded, bundle: &Bundle) -> Result<Option<u64>> {
        let locked = self.lock()?;
        let Some(finding) = self.store.uncounted_finding(id)? else { return Ok(None) };
        let has_changed_meanwhile = finding.record != hit.bundle.record;
        let may_replace = finding.is_on_probation() || !self.spares_labelled_findings;
        if has_changed_meanwhile || !may_replace {
            filing::add_to(&finding, bundle, &hit.original, &locked)?;
        } else if finding.is_on_probation()
            && let Some(known) = filing::add_to_known(bundle, &hit.original, Some(id), self.store, &locked)?
        {
            locked.join(&finding, known)?;
            return Ok(Some(known));
        } else if is_better(bundle, &hit.bundle) {
            locked.replace_example(&finding, 0, bundle, None)?;
        }
        Ok(Some(id))
    }
}
