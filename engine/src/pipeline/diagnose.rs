//! The third step: takes a reduced case's fingerprint, with the evidence that needs more runs.

use anyhow::Result;
use sherlock_config::Adapter;
use sherlock_config::adapter::Version;

use crate::analyzer::{Analyzer, Build, Exec, Reply, is_a_bare_signal};
use crate::cause::{self, CrashSite, Fingerprint, Hypothesis, Symptom};
use crate::interrogate::Claim;
use crate::native::Rigor;
use crate::process::Stopped;
use crate::trial::{Bench, Case, Confirmed, Reason, Standard, judge};

/// `adapter` is the name or path by which the analyzer was chosen.
pub fn diagnose(reduced: &Confirmed, adapter: &str, bench: &Bench) -> Result<Fingerprint> {
    let case = &reduced.case;
    let mut fingerprint = Fingerprint::of(case, bench.analyzer)?;
    match &fingerprint.symptom {
        Symptom::Crash(message) => fingerprint.frames = frames_of(&reduced.evidence.transformed, message, bench)?,
        Symptom::WrongValue => {
            fingerprint.mending_options = mending_options(case, bench)?;
            fingerprint.nearby_crash = nearby_crash(case, bench)?;
        }
        _ => {}
    }
    fingerprint.mending_releases = mending_releases(case, adapter, bench)?;
    fingerprint.title = match explanation(case, &fingerprint, bench)? {
        Some(title) => title,
        None => cause::title(case, &fingerprint)?,
    };
    Ok(fingerprint)
}

fn frames_of(exec: &Exec, message: &str, bench: &Bench) -> Result<Vec<String>> {
    let frames = cause::top_frames(&exec.output);
    if !frames.is_empty() || !is_a_bare_signal(message) {
        return Ok(frames);
    }
    Ok(bench.analyzer.stack_in_debugger(exec, &bench.context)?.map_or(frames, |stack| cause::top_frames(&stack)))
}

fn nearby_crash(case: &Case, bench: &Bench) -> Result<Option<CrashSite>> {
    for neighbour in case.program().map_or(Ok(Vec::new()), cause::with_a_bounded_input)? {
        let exec = bench.ask_in_passing(&neighbour)?;
        if let Reply::Crashed(message) = &exec.reply {
            return Ok(Some(CrashSite { frames: frames_of(&exec, message, bench)?, message: message.clone() }));
        }
    }
    Ok(None)
}

/// `None` if the analyzer gives no answer that tells.
fn is_mended(case: &Case, bench: &Bench) -> Result<Option<bool>> {
    // The run is as it was, so for a wrong value the verdict alone is in question.
    if let (Some(case), Claim::WrongProof | Claim::FalseAlarm) = (case.program(), case.claim()) {
        return Ok(bench.misjudged(case)?.map(|misjudged| misjudged.is_empty()));
    }
    Ok(match judge(case, bench, Standard::of(Rigor::Quick))? {
        Ok(_) => Some(false),
        Err(dismissal) => (dismissal.reason == Reason::OracleHolds).then_some(true),
    })
}

/// Options seldom mend a bug, so they are first tried many at once.
fn mending_options(case: &Case, bench: &Bench) -> Result<Vec<String>> {
    let is_mended_by = |options: &[Vec<String>]| {
        let mut changed = case.clone();
        changed.setting_mut().options.extend_from_slice(options);
        is_mended(&changed, bench)
    };
    let (switches, mut mending) = (bench.analyzer.switches_beside(case.setting()), Vec::new());
    if switches.is_empty() || is_mended_by(&switches)? == Some(false) {
        return Ok(mending);
    }
    for switch in switches {
        if is_mended_by(std::slice::from_ref(&switch))? == Some(true) {
            mending.push(shell_words::join(switch));
        }
    }
    Ok(mending)
}

fn mending_releases(case: &Case, adapter: &str, bench: &Bench) -> Result<Vec<String>> {
    let (Some(own), mut mending) = (Version::of(&bench.analyzer.version), Vec::new()) else { return Ok(Vec::new()) };
    for program in Build::releases_after(&bench.analyzer.adapter, &own)? {
        let release = match Analyzer::open(Adapter::find(adapter)?, Some(&program), &bench.context) {
            Err(error) if !error.is::<Stopped>() => continue,
            other => other?,
        };
        let other_bench = Bench::new(&release, bench.native, bench.full_limit, &bench.context).trusting(true);
        match is_mended(case, &other_bench) {
            Ok(Some(true)) => mending.push(release.version.clone()),
            // A release that is broken is no outage of the build under test.
            Err(error) if error.is::<Stopped>() => return Err(error),
            _ => {}
        }
    }
    Ok(mending)
}

/// The title of a hypothesis under which the analyzer's verdict would be right.
fn explanation(case: &Case, fingerprint: &Fingerprint, bench: &Bench) -> Result<Option<String>> {
    let Some(program) = case.program() else { return Ok(None) };
    let Some(Hypothesis { case, title }) = cause::hypothesis(program, fingerprint)? else { return Ok(None) };
    Ok((bench.fails_an_assertion(&case)? == Some(case.claim == Claim::FalseAlarm)).then_some(title))
}
