//! Puts the examples that were once compared with a baseline to today's two builds, and stores how they now stand.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use super::confirm::confirm;
use super::hit::MENDED;
use crate::analyzer::{Analyzer, Build};
use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::process::Context;
use crate::store::{Account, Bundle, Finding, Record, Store, StoredCase, Task, read_original};
use crate::trial::{Bench, Case, Comparison, Dismissal, Reason, Repetitions, Showing, Standard, Standing, oracle_of};

/// The baseline of a regression, without which a reduction could lose the difference. `None` for any other example.
///
/// A hit that its baseline gave no answer for gets it too, if it is still there. `root` is the output folder.
pub fn baseline_of(record: &Record, root: &Path, context: &Context) -> Result<Option<Analyzer>> {
    let Some(Comparison { program, version, standing, .. }) = record.comparison() else { return Ok(None) };
    let is_undecided = *standing == Standing::Unclear && !record.reduced && program.exists();
    if !record.is_regression() && !is_undecided {
        return Ok(None);
    }
    let open = || {
        let baseline = Build::choose(&record.adapter_near(root), Some(program), context)?.open(context)?;
        ensure!(baseline.version == *version, "{} is now version {}", program.display(), baseline.version);
        Ok(Some(baseline))
    };
    open().with_context(|| format!("a regression is reduced only beside its baseline, version {version}"))
}

/// An example that cannot be tried, or that the time does not reach, stands as it did.
///
/// `on_change` is told of each finding that has begun or ceased to be a regression.
pub fn recheck_regressions(
    store: &Store,
    task: &Task,
    bench: &Bench,
    mut on_change: impl FnMut(u64, Standing),
) -> Result<()> {
    list_pending_regressions(store, task, bench)?;
    // They come by rank, so the regressions are first.
    for finding in store.uncounted_findings()? {
        if finding.record.analyzer != bench.analyzer.name() || finding.record.comparison().is_none() {
            continue;
        }
        let standing = recheck_finding(&finding, store, bench)?;
        if let Some(standing) = standing.filter(|it| (*it == Standing::Regression) != finding.record.is_regression()) {
            on_change(finding.id, standing);
        }
    }
    Ok(())
}

/// A pending hit belongs to the build that showed it, and would be passed over by a later one.
fn list_pending_regressions(store: &Store, task: &Task, bench: &Bench) -> Result<()> {
    for (hit, record) in task.pending()? {
        if !record.is_regression() || !record.evidence.doubts.is_empty() {
            continue;
        }
        let folder = task.folder_of(hit);
        let (bundle, original) = (Bundle::read(&folder)?, read_original(&folder)?);
        let now = comparison_now(&StoredCase::read(&folder)?.case, &record, bench)?;
        if now.is_some_and(|now| now.standing == Standing::Mended) {
            task.log.info(&format!("dismissed hit {hit}: {MENDED}"));
            task.dismiss_hit(hit, &Dismissal::holds(MENDED), &bundle, &original)?;
        } else {
            let id = store.lock_findings(|| bench.context.stop.is_raised())?.add(&bundle, &original)?;
            task.log.info(&format!("listed hit {hit} unreduced: finding {id}"));
            task.settle(hit, Account::Finding(id))?;
        }
    }
    Ok(())
}

/// A fix may mend only some of a finding's examples. One that is left then becomes its best.
fn recheck_finding(finding: &Finding, store: &Store, bench: &Bench) -> Result<Option<Standing>> {
    let mut standing_of_the_best = None;
    for (number, mut record) in finding.records()? {
        if number != 0 && !record.is_regression() {
            continue;
        }
        let stored = StoredCase::read(&finding.folder_of_example(number));
        let now = stored.map_or(Ok(None), |stored| comparison_now(&stored.case, &record, bench))?;
        let before = record.comparison().map(|before| before.standing);
        let locked = store.lock_findings(|| bench.context.stop.is_raised())?;
        if let Some(now) = now.filter(|now| Some(now.standing) != before) {
            record.evidence.baseline = Some(now);
            locked.replace_record(finding, number, &record)?;
        }
        if record.is_regression() {
            if number != 0 {
                locked.make_best(finding, number)?;
            }
            return Ok(Some(Standing::Regression));
        }
        standing_of_the_best = standing_of_the_best.or(record.comparison().map(|now| now.standing));
    }
    Ok(standing_of_the_best)
}

/// `None` if either build's answer does not tell.
fn comparison_now(case: &Case, record: &Record, bench: &Bench) -> Result<Option<Comparison>> {
    match Showing::repeatedly(case, bench, Repetitions::ForAHit)? {
        Showing::HasTheBug => {}
        Showing::DoesNotAnswer(why) if !is_a_way_to_mend(&why, case, bench)? => return Ok(None),
        Showing::AnswersRightly(_) | Showing::DoesNotAnswer(_) => {
            return Ok(record.comparison().map(|before| Comparison { standing: Standing::Mended, ..before.clone() }));
        }
        Showing::Unclear(_) => return Ok(None),
    }
    if oracle_of(case.claim()).rests_on_timing() {
        return Ok(record.comparison().map(|before| Comparison { standing: Standing::Regression, ..before.clone() }));
    }
    // A baseline that does not answer has not kept a proof.
    let is_last_word = record.reduced && *case.claim() != Claim::LostProof;
    let now = bench.compare(case, is_last_word, Repetitions::ForAHit)?.filter(|now| now.standing != Standing::Unclear);
    let comes_back = !record.is_regression() && now.as_ref().is_some_and(|now| now.standing == Standing::Regression);
    if comes_back && confirm(case, bench, Rigor::Full, Some(Repetitions::ForAnExample))?.is_err() {
        return Ok(None);
    }
    Ok(now)
}

/// To give up or to refuse a program is no wrong answer. But if both builds refuse it, or a compiler does, this
/// machine may lack something that it needs.
fn is_a_way_to_mend(why: &Dismissal, case: &Case, bench: &Bench) -> Result<bool> {
    if matches!(case.claim(), Claim::LostProof | Claim::Slowdown) {
        return Ok(false);
    }
    if why.reason != Reason::NoAnswer {
        return Ok(why.is_a_reservation());
    }
    let in_baseline = bench.in_baseline(case, |case, bench| Showing::of(case, bench, Standard::of(Rigor::Quick)))?;
    Ok(matches!(in_baseline, Some(Showing::AnswersRightly(_) | Showing::HasTheBug)))
}
