//! `sherlock whatsup`

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use sherlock_engine::{Array, Kind, Monitor, Status, Store, Totals};

use crate::terminal::{self, counted, seconds};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);
const MOST_TASKS_LISTED: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print it again every second, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// Stop every campaign of the output folder, and the tasks that still wait on a cluster
    #[arg(long, conflicts_with_all = ["json", "watch"])]
    stop: bool,
}

pub fn main(args: &Args, out: &Path) -> Result<()> {
    let store = Store::existing(out)?;
    if args.stop {
        return terminal::print(&format!("Stopping {}.", counted(store.stop_all()? as u64, "campaign")));
    }
    let mut monitor = Monitor::new(store.clone());
    loop {
        let campaigns = store.statuses()?;
        let arrays = store.arrays()?;
        if args.json {
            terminal::print_json(
                &json!({ "campaigns": campaigns, "totals": Totals::of(&campaigns), "arrays": arrays }),
            )?;
        } else {
            monitor.refresh_findings();
            if args.watch && std::io::stdout().is_terminal() {
                write!(std::io::stdout(), "\x1b[H\x1b[2J")?;
            }
            print_panel(&campaigns, &arrays, &monitor, store.pending_count()?)?;
        }
        if !args.watch {
            return Ok(());
        }
        std::thread::sleep(WATCH_INTERVAL);
    }
}

fn print_panel(campaigns: &[Status], arrays: &[Array], monitor: &Monitor, pending: usize) -> Result<()> {
    let is_current = |array: &&Array| {
        array.started < array.tasks && !array.stopped
            || campaigns.iter().any(|status| status.state.is_alive() && status.job.as_ref() == Some(&array.job))
    };
    for Array { job, tasks, started, stopped, .. } in arrays.iter().filter(is_current) {
        let order = if *stopped { ", told to stop" } else { "" };
        terminal::print(&format!(
            "{:11} {job}: {started} of {} started{order}",
            "Job array",
            counted((*tasks).into(), "task")
        ))?;
    }
    if campaigns.is_empty() {
        return terminal::print("No campaign has run here.");
    }
    let totals @ Totals { running, paused, dead, ended, execs, verdicts, .. } = Totals::of(campaigns);
    let kinds = [Kind::Soundness, Kind::Crash, Kind::Precision];
    let bugs = kinds.map(|kind| monitor.findings().filter(|finding| finding.record.kind == kind).count());
    let by_kind: Vec<_> = kinds.iter().zip(bugs).map(|(kind, count)| format!("{count} {}", kind.name())).collect();
    let lines = [
        ("Campaigns", format!("{} alive ({paused} paused), {dead} dead, {ended} ended", running + paused)),
        ("Speed", format!("{:.1} execs/s, {:.0} verdicts/s", totals.execs_per_second, totals.verdicts_per_second)),
        ("In all", format!("{execs} execs, {verdicts} verdicts")),
        ("Bugs found", format!("{} ({}), {pending} pending", bugs.iter().sum::<usize>(), by_kind.join(", "))),
        (
            "Coverage",
            format!(
                "{}/{} seeds, {}/{} of their sites",
                totals.seeds_visited, totals.seeds_total, totals.sites_asked, totals.sites_total
            ),
        ),
        ("Last find", ago(totals.last_find_at)),
    ];
    lines.iter().try_for_each(|(name, value)| terminal::print(&format!("{name:11} {value}")))?;
    terminal::print("")?;
    let header =
        ["CAMPAIGN", "STATE", "TIME", "EXECS", "EXEC/S", "VERDICTS", "BUGS", "SEEDS", "SITES", "LAST FIND", "BLOCKS"];
    // The totals must stay in sight, and the tasks that need a look are named below.
    let (tasks, others): (Vec<_>, Vec<_>) = campaigns.iter().partition(|status| status.task.is_some());
    let unlisted = tasks.len().saturating_sub(MOST_TASKS_LISTED);
    terminal::print_table(header, others.into_iter().chain(tasks.into_iter().take(MOST_TASKS_LISTED)).map(row))?;
    if unlisted > 0 {
        terminal::print(&format!("and {unlisted} more, which --json and sherlock-tui list"))?;
    }
    let mut problems =
        campaigns.iter().filter_map(|status| Some((status, status.problem.clone().or(status.warning())?)));
    problems.try_for_each(|(status, problem)| terminal::print(&format!("! {}: {problem}", status.name)))
}

fn ago(time: Option<f64>) -> String {
    time.map_or("none".into(), |time| format!("{} ago", seconds(Status::now() - time)))
}

fn row(status: &Status) -> [String; 11] {
    [
        status.name.clone(),
        status.state.name().into(),
        seconds(status.elapsed_s()),
        status.execs.to_string(),
        format!("{:.1}", status.execs_per_second()),
        status.verdicts.to_string(),
        status.bugs.to_string(),
        format!("{}/{}", status.seeds_visited, status.seeds_total),
        format!("{}/{}", status.sites_asked, status.sites_total),
        ago(status.last_find_at),
        if status.blocks_total == 0 { "-".into() } else { terminal::blocks(status.blocks_seen, status.blocks_total) },
    ]
}
