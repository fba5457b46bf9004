//! The `sherlock-tui` command.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

/// Runs campaigns, watches them and triages their bugs.
///
/// It attaches to the campaigns that run in the output folder. If there are none, it starts those of
/// sherlock.toml, or else one for each analyzer that is installed. Press ? for the keys.
#[derive(Parser)]
#[command(name = "sherlock-tui", version)]
struct Cli {
    /// The campaigns to run [default: sherlock.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The output folder, which holds bug_files/, campaigns/ and out.csv
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Start no campaign, even if none is running
    #[arg(long, conflicts_with = "config")]
    attach: bool,
}

fn start(cli: Cli) -> Result<String> {
    let beside = std::env::current_exe()?.with_file_name("sherlock");
    let sherlock = which::which(beside).or_else(|_| which::which("sherlock"));
    let mut options =
        sherlock_ui::Options::new(sherlock.context("`sherlock` is neither beside this program nor in PATH")?);
    (options.out, options.config, options.only_attach) = (cli.out, cli.config, cli.attach);
    sherlock_ui::run(options)
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    match start(cli) {
        Ok(farewell) => {
            println!("{farewell}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", sherlock_ui::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
