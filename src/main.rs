//! The `sherlock` command: a file for each subcommand, and no logic of its own.

mod interrupt;
mod run;
mod seeds;
mod summary;
mod terminal;
mod whatsup;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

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
}

#[derive(Subcommand)]
enum Command {
    /// Test analyzers. Exits 0 with no bug, 2 with one, 1 on an error
    Run(Box<run::Args>),
    /// Show how the campaigns are doing
    Whatsup(whatsup::Args),
    /// List the findings, the most serious and shortest first
    Summary(summary::Args),
    /// Say which seeds are usable, and why the others are not
    Seeds(seeds::Args),
}

impl Cli {
    fn execute(self) -> Result<ExitCode> {
        match self.command {
            Command::Run(args) => return run::main(*args, &self.out),
            Command::Whatsup(args) => whatsup::main(&args, &self.out),
            Command::Summary(args) => summary::main(&args, &self.out),
            Command::Seeds(args) => seeds::main(&args),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The arguments with `run` put in if they name no command, and the command's name.
fn with_command(mut arguments: Vec<OsString>) -> (Vec<OsString>, String) {
    let word = |index: usize| arguments.get(index).map_or(String::new(), |word| word.to_string_lossy().into_owned());
    let first = match word(1) {
        out if out == "--out" => word(3),
        out if out.starts_with("--out=") => word(2),
        other => other,
    };
    let is_general = ["help", "-h", "--help", "-V", "--version"].contains(&&first[..]);
    if is_general || Cli::command().find_subcommand(&first).is_some() {
        return (arguments, first);
    }
    arguments.insert(1.min(arguments.len()), "run".into());
    (arguments, "run".into())
}

fn start() -> ExitCode {
    let (arguments, _command) = with_command(std::env::args_os().collect());
    let failure = ExitCode::FAILURE;
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { failure } else { ExitCode::SUCCESS };
        }
    };
    terminal::start_logging();
    cli.execute().unwrap_or_else(|error| {
        // Whoever read our output, `head` say, has had enough.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        terminal::say(&format!("error: {error:#}"));
        failure
    })
}

fn main() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(sherlock_engine::STACK_SIZE).spawn(start);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}
