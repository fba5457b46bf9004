//! `sherlock coverage`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use sherlock_engine::{BuildCoverage, Store};

use crate::terminal::{self, counted};

#[derive(clap::Args)]
pub struct Args {
    /// A campaign or an analyzer [default: all]
    name: Option<String>,
    /// How many functions to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print JSON, with every function
    #[arg(long)]
    json: bool,
    /// Write the coverage of each line to this file instead. The analyzer must have been built with -g
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    lcov: Option<PathBuf>,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let builds = BuildCoverage::all_in(&Store::existing(out)?, args.name.as_deref())?;
    let which = args.name.as_ref().map_or(String::new(), |name| format!(" of `{name}`"));
    ensure!(!builds.is_empty(), "no campaign{which} in {} has recorded coverage", out.display());
    if let Some(file) = &args.lcov {
        let [build] = &builds[..] else {
            let names: Vec<&str> = builds.iter().map(|build| &build.campaigns[0][..]).collect();
            bail!("LCOV is of one build, so name one of these campaigns: {}", names.join(", "));
        };
        let text = build.lcov().with_context(|| format!("no LCOV for {}", build.analyzer))?;
        return std::fs::write(file, text).with_context(|| format!("cannot write {}", file.display()));
    }
    if args.json {
        let described = builds.iter().map(|build| {
            let mut value = json!(build);
            match build.functions() {
                Ok(functions) => value["functions"] = json!(functions),
                Err(error) => value["problem"] = json!(format!("{error:#}")),
            }
            value
        });
        return terminal::print_json(&Vec::from_iter(described));
    }
    for (index, build) in builds.iter().enumerate() {
        if index > 0 {
            terminal::print("")?;
        }
        print_build(build, args.top)?;
    }
    Ok(())
}

fn print_build(build: &BuildCoverage, most_functions: usize) -> Result<()> {
    let (blocks, campaigns) = (terminal::blocks(build.blocks_seen, build.blocks_total), build.campaigns.len() as u64);
    terminal::print(&format!(
        "{} {}: {blocks} blocks, in {}",
        build.analyzer,
        build.version,
        counted(campaigns, "campaign")
    ))?;
    let mut functions = match build.functions() {
        Ok(functions) => functions,
        Err(error) => return terminal::print(&format!("No functions are listed: {error:#}.")),
    };
    let total = functions.len() as u64;
    functions.retain(|function| function.blocks_seen == 0);
    terminal::print(&format!("Never reached: {} of {}.", functions.len(), counted(total, "function")))?;
    if functions.is_empty() || most_functions == 0 {
        return Ok(());
    }
    terminal::print("")?;
    let rows = functions.into_iter().take(most_functions).map(|it| [it.blocks_total.to_string(), it.name]);
    terminal::print_table(["BLOCKS", "FUNCTION"], rows)
}
