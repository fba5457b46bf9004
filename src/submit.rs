//! `sherlock submit`

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Result, anyhow};
use clap::{Arg, Command};
use sherlock_engine::{Plan, Store, Submission};

use crate::terminal::{self, counted};

/// The flags that a task does not get as they were typed.
const NOT_PASSED_ON: [&str; 7] = ["tasks", "dry_run", "fresh", "time", "jobs", "out", "quiet"];

/// The options of `sbatch` whose value, if they have one, is never the next word.
#[rustfmt::skip]
const SBATCH_SWITCHES: &[&str] = &[
    "--contiguous", "--exclusive", "--get-user-env", "--hold", "--ignore-pbs", "--nice", "--no-kill", "--no-requeue",
    "--overcommit", "--oversubscribe", "--parsable", "--propagate", "--reboot", "--requeue", "--spread-job",
    "--test-only", "--use-min-nodes", "--verbose", "--wait", "-H", "-O", "-Q", "-W", "-k", "-v",
];

#[derive(clap::Args)]
pub struct Args {
    /// How many tasks to run. Each has its own seeds and random numbers, and one core unless -j gives more
    #[arg(long, value_name = "N")]
    tasks: NonZeroU32,
    /// Print the batch script, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    run: crate::run::Settings,
    /// Options for sbatch, such as --partition=long. Only those that Sherlock has too need the `--` before them
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    sbatch_options: Vec<String>,
}

/// An option with its value, or a path.
struct Group<'a> {
    words: &'a [OsString],
    owner: Owner,
}

#[derive(PartialEq)]
enum Owner {
    Submit,
    Task,
    Sbatch,
}

/// `command` is built, so that it knows the global flags.
fn groups<'a>(command: &Command, mut words: &'a [OsString]) -> Vec<Group<'a>> {
    let find = |is_it: &dyn Fn(&Arg) -> bool| command.get_arguments().find(|flag| is_it(flag));
    let takes_value = |flag: &Arg| flag.get_action().takes_values();
    let mut groups = Vec::new();
    while let [first, rest @ ..] = words {
        let word = first.to_string_lossy();
        // With the flag, whether its value is the next word.
        let known = match word.strip_prefix('-').filter(|name| !name.is_empty()) {
            None => Some((None, false)),
            Some("-") => {
                groups.push(Group { words: rest, owner: Owner::Sbatch });
                break;
            }
            Some(long) if long.starts_with('-') => find(&|flag| flag.get_long() == long[1..].split('=').next())
                .map(|flag| (Some(flag), takes_value(flag) && !long.contains('='))),
            Some(letters) => {
                let flags = letters.chars().map_while(|letter| find(&|flag| flag.get_short() == Some(letter)));
                let flags: Vec<_> = flags.collect();
                let is_last = flags.iter().position(|flag| takes_value(flag)).is_some_and(|at| at + 1 == letters.len());
                flags.first().map(|flag| (Some(*flag).filter(|flag| takes_value(flag)), is_last))
            }
        };
        let (owner, has_value) = match known {
            Some((Some(flag), has_value)) if NOT_PASSED_ON.contains(&flag.get_id().as_str()) => {
                (Owner::Submit, has_value)
            }
            Some((_, has_value)) => (Owner::Task, has_value),
            None => {
                let is_bare = if word.starts_with("--") { !word.contains('=') } else { word.len() == 2 };
                let has_next = rest.first().is_some_and(|next| !next.as_encoded_bytes().starts_with(b"-"));
                (Owner::Sbatch, is_bare && has_next && !SBATCH_SWITCHES.contains(&&*word))
            }
        };
        let (taken, rest) = words.split_at(words.len().min(1 + usize::from(has_value)));
        groups.push(Group { words: taken, owner });
        words = rest;
    }
    groups
}

fn words_of<'a>(groups: &'a [Group], owners: &'a [Owner]) -> impl Iterator<Item = &'a OsString> {
    groups.iter().filter(|group| owners.contains(&group.owner)).flat_map(|group| group.words)
}

/// The words after `submit`, with those that are for sbatch put after `--`.
pub fn sorted(command: &Command, words: &[OsString]) -> Vec<OsString> {
    let (groups, separator) = (groups(command, words), "--".into());
    let ours = words_of(&groups, &[Owner::Submit, Owner::Task]);
    ours.chain([&separator]).chain(words_of(&groups, &[Owner::Sbatch])).cloned().collect()
}

/// `words` are those after `submit`.
pub fn main(args: Args, command: &Command, words: &[OsString], out: &Path) -> Result<()> {
    let (config, store) = (args.run.load_campaigns()?, Store::at(out));
    let mut submission = Submission::new(args.tasks, &config)?;
    let text = |word: &OsString| word.to_str().map(str::to_owned).ok_or_else(|| anyhow!("{word:?} is not UTF-8"));
    submission.arguments = words_of(&groups(command, words), &[Owner::Task]).map(text).collect::<Result<_>>()?;
    (submission.sbatch_options, submission.is_fresh) = (args.sbatch_options, args.run.fresh);
    if args.dry_run {
        let (script, mut output) = (submission.script(&store)?, std::io::stdout());
        return if output.is_terminal() { terminal::print(&script) } else { Ok(output.write_all(script.as_bytes())?) };
    }
    let plan = Plan::new(config, crate::seeds::built_in(), store.clone());
    let job = submission.send(plan, &store, &crate::interrupt::stop_on_signals()?)?;
    terminal::print(&format!(
        "Submitted job {job}, with {}. `sherlock whatsup` shows them, and `sherlock whatsup --stop` stops them.",
        counted(args.tasks.get().into(), "task")
    ))
}
