//! `sherlock certify`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use sherlock_engine::{Certify, DataModel, Definedness};

use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in which to look for headers
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Give up after so many steps. A step is about one operator or statement
    #[arg(long, value_name = "N", default_value_t = Certify::default().most_steps)]
    steps: u64,
    /// The sizes of types: long and pointers have 64 bits, or 32
    #[arg(long, value_name = "MODEL", default_value = DataModel::default().keyword())]
    #[arg(value_parser = crate::one_of(DataModel::ALL, DataModel::keyword))]
    data_model: DataModel,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// A C program that needs no input, such as a finding's reproduce.c
    file: PathBuf,
}

pub fn main(args: Args) -> Result<ExitCode> {
    let mut certify = Certify::default();
    certify.include = args.include;
    certify.most_steps = args.steps;
    certify.data_model = args.data_model;
    let certified = certify.run(&args.file, &crate::interrupt::stop_on_signals()?)?;
    if args.json {
        terminal::print_json(&certified)?;
    } else {
        let choices = certified.relies_on.iter().map(|choice| format!("\n  - {choice}"));
        let heading = if certified.relies_on.is_empty() { "" } else { "\nIt takes for granted that" };
        terminal::print(&format!("{}{heading}{}", certified.message, choices.collect::<String>()))?;
    }
    Ok(ExitCode::from(match certified.answer {
        Definedness::Defined => 0,
        Definedness::Undefined => 2,
        Definedness::Unspecified => 3,
        Definedness::Unsupported => 4,
    }))
}
