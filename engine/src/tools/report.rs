//! A finding for a bug tracker, with second opinions.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};
use sherlock_config::Adapter;
use sherlock_config::adapter::Version;

use super::check::Check;
use crate::analyzer::{Analyzer, Answer, Build, Reply, Scope, Setting};
use crate::diagram::Problem;
use crate::interrogate::Claim;
use crate::native::{Compilers, Interpretation, Native, Replay};
use crate::pipeline::suspect_functions;
use crate::process::{Context, Stop, Stopped};
use crate::question::{QuestionId, Side};
use crate::report::{Demonstration, Environment, InRelease, Issue, Opinion, SecondOpinions, markdown};
use crate::reproducer::Search;
use crate::store::bundle::REPRODUCE;
use crate::store::{Bundle, Finding, Record, StoredCase};
use crate::trial::{Bench, Case, Certificate, ProgramCase, StoredCertificate, neutral};

const OPINION_TIME: Duration = Duration::from_secs(10);
/// The limit for a run that has been answered before.
pub(super) const RUN_TIME: Duration = Duration::from_secs(60);

/// Markdown for a bug tracker, in its project's idiom, with the releases that have the bug and what other
/// analyzers say of its program.
pub fn report(finding: &Finding, stop: &Stop) -> Result<String> {
    let (case, context) = (StoredCase::read(&finding.folder)?.case, Context::until(stop));
    // Only the two builds side by side can show it, and only the harness was put to both.
    if finding.record.kind.is_a_setback() {
        return Ok(markdown(&Bundle::read(&finding.folder)?, &[], &[], &[]));
    }
    let mut opinions = Vec::new();
    for name in Adapter::built_in_names().into_iter().filter(|name| *name != finding.record.analyzer) {
        let build = Build::choose(name, None, &context)?;
        if build.adapter.diagrams.is_some() == finding.record.is_of_diagram() && build.locate().is_some() {
            let analyzer = match build.open(&context) {
                Err(error) if !error.is::<Stopped>() => {
                    tracing::warn!("leaving out {name}: {error:#}");
                    continue;
                }
                other => other?,
            };
            opinions.push(Opinion {
                says: match &case {
                    Case::Program(case) => opinion(&analyzer, case, finding, &context)?,
                    Case::Diagram(case) => opinion_of_diagram(&analyzer, &case.problem, &context)?,
                },
                analyzer: name.to_owned(),
                version: analyzer.version,
            });
        }
    }
    let mut bundle = Bundle::read(&finding.folder)?;
    if let (Case::Program(case), None) = (&case, &bundle.record.evidence.certificate) {
        bundle.record.evidence.certificate = certificate_of_stored(case, &bundle, &context)?;
    }
    let suspects = match suspects(finding, &case, &context) {
        Err(error) if !error.is::<Stopped>() => {
            tracing::info!("naming no suspects: {error:#}");
            Vec::new()
        }
        other => other?,
    };
    let releases = in_releases(finding, &context)?;
    let Case::Program(case) = &case else { return Ok(markdown(&bundle, &releases, &opinions, &suspects)) };
    let (demonstration, environment) = demonstrate(finding, case, &context)?;
    let form = Adapter::find(&finding.record.adapter_near(finding.root())).map(|adapter| adapter.issue);
    let second_opinions = SecondOpinions { releases: &releases, opinions: &opinions, suspects: &suspects };
    Ok(Issue { bundle: &bundle, form: &form.unwrap_or_default(), demonstration, environment, second_opinions }
        .markdown())
}

/// Runs what the report will print. If that does not show the bug, the report has the stored run and its version.
fn demonstrate(finding: &Finding, case: &ProgramCase, context: &Context) -> Result<(Demonstration, Environment)> {
    let record = &finding.record;
    let run = || -> Result<_> {
        let analyzer = open_its_build(finding, context)?;
        let search = Search::new(&analyzer, case, culprit_of(case, record), context);
        let reproducer = search.run(RUN_TIME.max(analyzer.usual_timeout()))?;
        let reproducer = reproducer
            .with_context(|| format!("{} {} does not show the bug now", analyzer.name(), analyzer.version))?;
        let environment = environment(&analyzer.program, &analyzer.version, analyzer.describe_build(context)?);
        Ok((Demonstration::Run { reproducer, has_an_idiom: analyzer.adapter.idiom.is_some() }, environment))
    };
    match run() {
        Err(error) if !error.is::<Stopped>() => {
            Ok((Demonstration::Stored(format!("{error:#}")), environment(&record.program, &record.version, Vec::new())))
        }
        other => other,
    }
}

fn environment(program: &Path, version: &str, build: Vec<String>) -> Environment {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).map(|name| name.trim_matches('"'));
    let installation = match program.parent() {
        Some(folder) if folder == Path::new("/usr/bin") => "a package of the distribution",
        Some(folder) if folder.iter().any(|part| part == ".opam" || part == "_opam") => "opam",
        _ => "neither opam nor a package of the distribution",
    };
    Environment {
        version: version.to_owned(),
        system: format!("{}, {}", name.unwrap_or(std::env::consts::OS), std::env::consts::ARCH.replace('_', "-")),
        installation: installation.to_owned(),
        build,
    }
}

/// The build that it was found in, or whatever has taken its place.
pub(super) fn open_its_build(finding: &Finding, context: &Context) -> Result<Analyzer> {
    let adapter = Adapter::find(&finding.record.adapter_near(finding.root()))?;
    Analyzer::open(adapter, Some(&finding.record.program_near(finding.root())), context)
}

/// The assertion with the wrong verdict, if the claim is about one.
pub(super) fn culprit_of(case: &ProgramCase, record: &Record) -> Option<QuestionId> {
    let pair = case.shown_pair();
    pair.slots.iter().position(|slot| Some(neutral::line_of(&pair, slot)) == record.evidence.line)
}

/// In the build that it was found in, or in whatever has taken its place.
pub(super) fn suspects(finding: &Finding, case: &Case, context: &Context) -> Result<Vec<String>> {
    let Case::Program(case) = case else { return Ok(Vec::new()) };
    let analyzer = open_its_build(finding, context)?;
    let limit = OPINION_TIME.max(analyzer.usual_timeout());
    let tracer = analyzer.tracer(&Setting::fixed(Vec::new()), limit, context)?.map_err(anyhow::Error::msg)?;
    let compilers = Compilers::default();
    suspect_functions(case, &Bench::new(&analyzer, &compilers, limit, context).trusting(true), &tracer)
}

/// What the interpreter says of a finding that was stored before there was one. `None` if it rests on no run.
fn certificate_of_stored(case: &ProgramCase, bundle: &Bundle, context: &Context) -> Result<Option<StoredCertificate>> {
    if bundle.file(REPRODUCE).is_empty() {
        return Ok(None);
    }
    let mut replay = Replay::of_text(bundle.file(REPRODUCE).into());
    (replay.sought, replay.allocations_may_fail) = (bundle.record.evidence.fault, case.claim.is_about_one_execution());
    Ok(match Compilers::default().interpret(&replay, Certificate::most_steps(None), context)? {
        Interpretation::Done(run) => Some(Certificate::of(&run).stored()),
        Interpretation::DoesNotCompile(_) | Interpretation::NoClang => None,
    })
}

/// Checks the finding against each installed release and the system's own build, the newest first.
pub(super) fn in_releases(finding: &Finding, context: &Context) -> Result<Vec<InRelease>> {
    let (record, adapter_name) = (&finding.record, finding.record.adapter_near(finding.root()));
    // An adapter's file may be gone, and the report is of use without it.
    let Ok(adapter) = Adapter::find(&adapter_name) else { return Ok(Vec::new()) };
    let mut programs = Build::installed_releases(&adapter)?;
    programs.extend(Analyzer::locate(&adapter, None));
    if programs.iter().all(|program| *program == record.program) {
        return Ok(Vec::new());
    }
    let plan = Check { timeout: RUN_TIME, ..Check::default() };
    let (compilers, mut releases) = (Compilers::default(), Vec::<InRelease>::new());
    for program in programs {
        let analyzer = match Analyzer::open(Adapter::find(&adapter_name)?, Some(&program), context) {
            Err(error) if !error.is::<Stopped>() => {
                tracing::warn!("leaving out {}: {error:#}", program.display());
                continue;
            }
            other => other?,
        };
        if releases.iter().any(|release| release.version == analyzer.version) {
            continue;
        }
        let presence = plan.presence(StoredCase::read(&finding.folder), &analyzer, &compilers, context)?;
        releases.push(InRelease { version: analyzer.version, presence });
    }
    releases.sort_by_key(|release| Reverse(Version::of(&release.version)));
    Ok(releases)
}

fn opinion(analyzer: &Analyzer, case: &ProgramCase, finding: &Finding, context: &Context) -> Result<String> {
    let (pair, limit) = (case.shown_pair(), OPINION_TIME.max(analyzer.usual_timeout()));
    let culprit = culprit_of(case, &finding.record);
    let setting = Setting { options: Vec::new(), bound: case.setting.bound.max(Setting::DEFAULT_BOUND) };
    let data_model = finding.record.evidence.data_model.unwrap_or_default();
    let Some(setting) = analyzer.under(data_model, &setting) else {
        return Ok(format!("cannot be told to use {}", data_model.name()));
    };
    let ask = |side| -> Result<String> {
        let exec = analyzer.ask(&pair.side(side), &setting, case.assertion_count() > 1, limit, context)?;
        Ok(in_words(exec.reply, |answer| match culprit {
            Some(culprit) => answer.verdicts.get(&culprit).map_or("no verdict", |verdict| verdict.in_words()),
            None => "does not crash",
        }))
    };
    match case.claim {
        Claim::MissedFault(fault) | Claim::FalseCheck(fault) if !analyzer.claims(&setting).all().contains(&fault) => {
            Ok("is not asked for such faults".into())
        }
        Claim::MissedFault(fault) | Claim::FalseCheck(fault) => {
            let exec = analyzer.ask_about_checks(&pair.side(Side::Transformed), &[fault], &setting, limit, context)?;
            Ok(in_words(exec.reply, |answer| if answer.calls_safe() { "safe" } else { "not safe" }))
        }
        Claim::Contradiction(_) => Ok(format!("first: {}; second: {}", ask(Side::Initial)?, ask(Side::Transformed)?)),
        _ => ask(Side::Transformed),
    }
}

fn opinion_of_diagram(analyzer: &Analyzer, Problem { diagram, target }: &Problem, context: &Context) -> Result<String> {
    if diagram.has_spawns() && analyzer.adapter.diagrams.as_ref().is_some_and(|known| !known.spawns) {
        return Ok("knows no spawns".into());
    }
    let setting = Setting::fixed(Vec::new());
    let exec =
        analyzer.ask_about_diagram(&diagram.to_string(), &target.to_string(), &setting, OPINION_TIME, context)?;
    Ok(in_words(exec.reply, |answer| if answer.is_unsafe { "reachable" } else { "unreachable" }))
}

fn in_words(reply: Reply, read: impl Fn(&Answer) -> &'static str) -> String {
    match reply {
        Reply::Answered(answer) if answer.scope == Scope::Bounded => format!("{} within its bound", read(&answer)),
        Reply::Answered(answer) => read(&answer).into(),
        Reply::Crashed(description) => format!("crashes: {description}"),
        Reply::GaveUp | Reply::TimedOut | Reply::Refused => "no answer".into(),
    }
}
