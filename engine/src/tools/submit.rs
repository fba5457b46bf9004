//! Sends a run to a Slurm cluster, as a job array.

use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sherlock_config::Config;

use crate::campaign::{Plan, Share, any_random_seed};
use crate::process::{self, Stop};
use crate::release::Request;
use crate::store::Store;

/// A task ends so long before Slurm would end it and call that a time-out.
const LONGEST_MARGIN: Duration = Duration::from_secs(30);

/// A job array of runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Submission {
    /// What each task gives `sherlock run`, beside its time, its workers and its share.
    pub arguments: Vec<String>,
    /// A word each, as `sbatch` would take them.
    pub sbatch_options: Vec<String>,
    /// Whether the tasks start their counts again.
    pub is_fresh: bool,
    tasks: u32,
    time: Duration,
    jobs: usize,
    /// Drawn here, so that a requeued task has it too.
    random_seed: Option<u64>,
    /// Where the releases are, if a campaign names one.
    data_home: Option<PathBuf>,
}

impl Submission {
    /// `config` is what the tasks' arguments come to.
    pub fn new(tasks: NonZeroU32, config: &Config) -> Result<Self> {
        Share::new(0, tasks.get(), None)?;
        let has_random_seed = config.campaigns.iter().any(|campaign| campaign.random_seed.is_some());
        let names_a_release = config.campaigns.iter().any(|campaign| {
            let bin = campaign.bin.as_deref().and_then(Path::to_str);
            bin.into_iter().chain([campaign.analyzer.as_str()]).any(|name| matches!(Request::parse(name), Ok(Some(_))))
        });
        Ok(Self {
            data_home: process::data_home().filter(|_| names_a_release),
            arguments: Vec::new(),
            sbatch_options: Vec::new(),
            is_fresh: false,
            tasks: tasks.get(),
            time: config.time.context("say how long each task is to run, such as --time 8h")?,
            jobs: config.jobs.map_or(1, NonZeroUsize::get),
            random_seed: (!has_random_seed).then(any_random_seed),
        })
    }

    /// The batch script. It runs this very program, in the current folder.
    pub fn script(&self, store: &Store) -> Result<String> {
        let minutes = (self.time.as_secs_f64() / 60.0).ceil() as u64;
        let time = self.time.min(Duration::from_secs(60 * minutes) - LONGEST_MARGIN.min(self.time / 20));
        let own = format!(
            "--job-name=sherlock --array=0-{} --time={minutes} --cpus-per-task={} --requeue --output=/dev/null",
            self.tasks - 1,
            self.jobs
        );
        let own = own.split(' ').map(|option| format!("#SBATCH {option}\n")).collect::<String>();
        let options: Vec<String> = self.sbatch_options.iter().filter_map(|word| without_quiet(word)).collect();
        let users = options.chunk_by(|_, next| !next.starts_with('-')).map(directive);
        let users = users.collect::<Result<String>>()?;
        let (here, program) = (quoted(&std::env::current_dir()?)?, quoted(&std::env::current_exe()?)?);
        let (out, logs) = (quoted(store.root())?, quoted(&store.arrays_folder())?);
        let random_seed = self.random_seed.map_or(String::new(), |seed| format!(" --random-seed={seed}"));
        let fresh = if self.is_fresh { "[ \"${SLURM_RESTART_COUNT:-0}\" != 0 ] || set -- --fresh\n" } else { "" };
        // A cluster may give its tasks none of the user's environment.
        let data_home = match &self.data_home {
            Some(folder) => format!("export XDG_DATA_HOME={}\n", quoted(folder)?),
            None => String::new(),
        };
        Ok(format!(
            "#!/bin/sh\n{own}{users}\
             cd {here} || exit\n\
             logs={logs}/$SLURM_ARRAY_JOB_ID\n\
             mkdir -p \"$logs\" && exec >>\"$logs/$SLURM_ARRAY_TASK_ID.log\" 2>&1 || exit\n\
             {data_home}{fresh}\
             exec {program} run {} \\\n  \
             --quiet --out={out} --time={}{random_seed} --jobs=\"${{SLURM_CPUS_PER_TASK:-1}}\" \\\n  \
             --task=\"$SLURM_ARRAY_TASK_ID/{}\" --job=\"$SLURM_ARRAY_JOB_ID\" \"$@\"\n",
            shell_words::join(&self.arguments),
            time.as_secs_f64(),
            self.tasks
        ))
    }

    /// Tries `plan` here first, so that a mistake is not made on every node. Returns the job's id.
    pub fn send(&self, plan: Plan, store: &Store, stop: &Stop) -> Result<String> {
        let script = self.script(store)?;
        let sbatch = which::which("sbatch").ok().context("sbatch was not found; --dry-run prints the script")?;
        if let Some(seeds) =
            plan.rehearse(stop)?.into_iter().flatten().min().filter(|seeds| *seeds < self.tasks as usize)
        {
            tracing::warn!(
                "{} tasks have {seeds} seeds among them, so some will ask about the same one; --generate adds seeds",
                self.tasks
            );
        }
        // The tasks could tell nobody that they cannot write there.
        let folder = store.arrays_folder();
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot write {}", folder.display()))?;
        let mut command = Command::new(sbatch);
        command.arg("--parsable").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot start sbatch")?;
        // If it does not read, it will say why.
        let _ = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
        let output = child.wait_with_output()?;
        let [said, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(output.status.success(), "sbatch refused the job: {}", errors.trim());
        errors.lines().for_each(|line| tracing::warn!("{line}"));
        // A cluster's name may follow the id.
        let job = said.lines().filter_map(|line| line.split(';').next()).rfind(|id| id.parse::<u64>().is_ok());
        let job = job.with_context(|| format!("sbatch named no job: {}", said.trim()))?;
        store.note_array(job, self.tasks)?;
        Ok(job.to_owned())
    }
}

fn quoted(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    let text = path.to_str().with_context(|| format!("the path {} is not UTF-8", path.display()))?;
    Ok(shell_words::quote(text).into_owned())
}

/// With `--quiet`, `sbatch` would keep the job's id to itself. `None` if nothing else is left of the word.
fn without_quiet(word: &str) -> Option<String> {
    // The short options that take no value, and so may share a word.
    const SWITCHES: &str = "HOQWsv";
    if ["--qui", "--quie", "--quiet"].contains(&word) {
        return None;
    }
    let Some(letters) = word.strip_prefix('-').filter(|letters| letters.contains('Q')) else {
        return Some(word.into());
    };
    let (switches, rest) = letters.split_at(letters.find(|letter| !SWITCHES.contains(letter)).unwrap_or(letters.len()));
    Some(format!("-{}{rest}", switches.replace('Q', ""))).filter(|word| word != "-")
}

/// An option and its values. `sbatch` splits such a line itself, and expands nothing in it.
fn directive(words: &[String]) -> Result<String> {
    ensure!(!words.concat().contains(char::is_control), "an option for sbatch holds a control character: {words:?}");
    let quote = |word: &String| match word.contains([' ', '"', '\'', '\\', '#']) || word.is_empty() {
        true => format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"")),
        false => word.clone(),
    };
    Ok(format!("#SBATCH {}\n", Vec::from_iter(words.iter().map(quote)).join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sbatch_is_never_told_to_be_quiet() {
        let kept = ["-Q", "--quiet", "-QH", "-HQplong", "-JQuick", "--qos=Q", "Q"].map(without_quiet);
        assert_eq!(Vec::from_iter(kept.into_iter().flatten()), ["-H", "-Hplong", "-JQuick", "--qos=Q", "Q"]);
    }
}
