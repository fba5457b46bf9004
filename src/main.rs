//! The `sherlock` command: a file for each subcommand, and no logic of its own.

mod certify;
mod check;
mod cover;
mod coverage;
mod doctor;
mod export;
mod generate;
mod get;
mod interrupt;
mod manual;
mod merge;
mod min;
mod report;
mod run;
mod seeds;
mod show;
mod submit;
mod summary;
mod terminal;
mod triage;
mod whatsup;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};
use sherlock_engine::{ALLOW_UNCONFINED, Janitor, Store};

/// Finds bugs in program analyzers by interrogating them.
///
/// `run` is the default command, so `sherlock -t cbmc` tests CBMC on the built-in seeds.
#[derive(Parser)]
#[command(version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The output folder, which holds bug_files/, campaigns/ and out.csv
    #[arg(long, global = true, value_name = "DIR", default_value = ".", display_order = 100)]
    out: PathBuf,
    /// Run seeds natively even where the kernel cannot confine them
    #[arg(long, global = true, display_order = 100)]
    allow_unconfined: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Test analyzers. Exits 0 with no bug, 2 with one, 1 on an error
    Run(Box<run::Args>),
    /// Send a run to a Slurm cluster, as a job array whose tasks share the output folder
    Submit(Box<submit::Args>),
    /// Show how the campaigns are doing, or stop them
    Whatsup(whatsup::Args),
    /// List the largest functions of the analyzer that no program has reached, or write LCOV
    Coverage(coverage::Args),
    /// List the findings, those first that a maintainer is likeliest to act on
    Summary(summary::Args),
    /// Show a finding: its pair as a diff, the verdicts and the inputs
    Show(show::Args),
    /// Print a finding as Markdown for a bug tracker, or write all findings as a web site
    Report(report::Args),
    /// Write a finding as a regression test for the analyzer's own suite
    Export(export::Args),
    /// Label a finding. Its example then stays as it is
    Triage(triage::Args),
    /// Make a finding of its own of an example that has another cause than the rest
    Split {
        id: u64,
        /// Its number, as `sherlock show ID` lists it
        example: u64,
    },
    /// Reduce pending hits, or reduce findings further
    Min(min::Args),
    /// Bring the findings of other output folders into --out, and group all examples by their cause
    Merge(merge::Args),
    /// Try findings again. Exits 0 if the oracle is violated, 17 if it holds, 124 on an error
    Check(check::Args),
    /// Run a closed C program in the checking interpreter. Exits 0 if defined, 2 undefined, 3 unspecified, 4 unsupported
    Certify(certify::Args),
    /// Pad INITIAL so that the lines it shares with TRANSFORMED have the same numbers
    Equalize { initial: PathBuf, transformed: PathBuf },
    /// Say which seeds are usable, and why the others are not
    Seeds(seeds::Args),
    /// Write random seeds into a folder
    Generate(generate::Args),
    /// Install releases of analyzers for this user, or list them
    Get(get::Args),
    /// Say which analyzers are installed, and try their adapters on programs with known answers
    Doctor(doctor::Args),
    /// Decide whether a target can be covered in a thread-transition diagram
    Cover(cover::Args),
    /// Print a script with which a shell completes Sherlock's commands and flags
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

impl Command {
    fn starts_children(&self) -> bool {
        use Command::{Certify, Check, Doctor, Export, Generate, Get, Merge, Min, Report, Run, Seeds, Submit};
        matches!(
            self,
            Run(_)
                | Submit(_)
                | Report(_)
                | Export(_)
                | Min(_)
                | Merge(_)
                | Check(_)
                | Certify(_)
                | Seeds(_)
                | Generate(_)
                | Doctor(_)
                | Get(_)
        )
    }
}

fn submit_command() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    command.find_subcommand("submit").cloned().unwrap_or(command)
}

impl Cli {
    /// `words` are those after the command's name.
    fn execute(self, words: &[OsString]) -> Result<ExitCode> {
        if self.allow_unconfined {
            // SAFETY: the only other thread waits for this one to end.
            unsafe { std::env::set_var(ALLOW_UNCONFINED, "1") };
        }
        // If it cannot start, neither can a child, and each command has its own way to say that.
        let _janitor = self.command.starts_children().then(Janitor::start);
        match self.command {
            Command::Check(args) => return check::main(&args),
            Command::Certify(args) => return certify::main(args),
            Command::Run(args) => return run::main(*args, &self.out),
            Command::Get(args) => return get::main(args),
            Command::Doctor(args) => return doctor::main(&args),
            Command::Submit(args) => submit::main(*args, &submit_command(), words, &self.out),
            Command::Completions { shell } => manual::completions(shell, Self::command()),
            Command::Man => manual::man(Self::command()),
            Command::Generate(args) => generate::main(&args),
            Command::Cover(args) => cover::main(&args),
            Command::Whatsup(args) => whatsup::main(&args, &self.out),
            Command::Coverage(args) => coverage::main(&args, &self.out),
            Command::Summary(args) => summary::main(&args, &self.out),
            Command::Show(args) => show::main(&args, &self.out),
            Command::Split { id, example } => {
                let new = Store::existing(&self.out)?.split(id, example)?;
                terminal::print(&format!("Example {example} of finding {id} is now finding {new}."))
            }
            Command::Report(args) => report::main(&args, &self.out),
            Command::Export(args) => export::main(&args, &self.out),
            Command::Triage(args) => triage::main(args, &self.out),
            Command::Min(args) => min::main(args, &self.out),
            Command::Merge(args) => merge::main(args, &self.out),
            Command::Equalize { initial, transformed } => sherlock_engine::equalize(&initial, &transformed),
            Command::Seeds(args) => seeds::main(&args),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Reads an argument as the one of `values` that has that name.
fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    values: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |word: String| values.into_iter().find(|value| name(*value) == word).ok_or("no such value");
    PossibleValuesParser::new(values.map(name)).try_map(find)
}

/// A plain word that names no seed may be a command that Sherlock lacks, and the parser then says so.
fn is_meant_as_a_command(word: &str) -> bool {
    let is_plain = !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphabetic());
    Cli::command().find_subcommand(word).is_some() || is_plain && !Path::new(word).exists()
}

/// The arguments as the parser needs them, with `run` put in if they name no command, and where its own begin.
fn with_command(mut arguments: Vec<OsString>) -> (Vec<OsString>, usize) {
    let mut at = 1;
    let name = loop {
        match arguments.get(at).map_or(String::new(), |word| word.to_string_lossy().into_owned()) {
            word if word == "--out" => at += 2,
            word if word.starts_with("--out=") => at += 1,
            // As the command's own, it is passed on to a cluster's tasks.
            word if word == "--allow-unconfined" && arguments.len() > at + 1 && arguments[at + 1] == "submit" => {
                arguments.swap(at, at + 1);
            }
            word if word == "--allow-unconfined" => at += 1,
            word => break word,
        }
    };
    let is_general = ["help", "-h", "--help", "-V", "--version"].contains(&&name[..]);
    if name == "submit" {
        let words = arguments.split_off(at + 1);
        arguments.extend(submit::sorted(&submit_command(), &words));
    } else if !is_general && !is_meant_as_a_command(&name) {
        at = 1.min(arguments.len());
        arguments.insert(at, "run".into());
    }
    (arguments, at + 1)
}

fn start() -> ExitCode {
    let (arguments, after_name) = with_command(std::env::args_os().collect());
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg)
                && Path::new(word).is_dir()
            {
                terminal::say(&format!("To name the output folder, write --out {}", shell_words::quote(word)));
            }
            // To `git bisect run`, 1 would mean a bad commit, and this means to stop.
            let failure = if std::env::args_os().any(|word| word == "--bisect") { 128 } else { 1 };
            return ExitCode::from(if error.use_stderr() { failure } else { 0 });
        }
    };
    terminal::start_logging(matches!(&cli.command, Command::Run(args) if args.settings.quiet));
    cli.execute(&arguments[after_name..]).unwrap_or_else(|error| {
        // Whoever read our output, `head` say, has had enough.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        terminal::say(&format!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

fn main() -> ExitCode {
    if Janitor::work_if_called() {
        return ExitCode::SUCCESS;
    }
    if let Some(is_interesting) = sherlock_engine::run_as_interestingness_test() {
        return ExitCode::from(u8::from(!is_interesting));
    }
    let thread = std::thread::Builder::new().stack_size(sherlock_engine::STACK_SIZE).spawn(start);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}
