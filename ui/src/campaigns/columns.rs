//! A campaign as a row of the table.

use sherlock_engine::Status;

use super::Seen;
use super::pane::state_style;
use crate::widgets::{Cell, Column};
use crate::{text, theme};

fn rate(rate: f64) -> Cell {
    Cell::Number(rate, text::rate(rate))
}

fn share(part: u64, whole: u64) -> Cell {
    Cell::Number(100.0 * part as f64 / whole.max(1) as f64, text::percent(part, whole))
}

/// With a mark for a warning, for which a narrow table has no column.
fn state(status: &Status) -> Cell {
    match status.warning() {
        Some(_) => Cell::Text(format!("!{}", status.state.name()), theme::ALARM),
        None if status.is_reducing() => Cell::Text("reducing".into(), state_style(status.state)),
        None => Cell::Text(status.state.name().into(), state_style(status.state)),
    }
}

fn coverage(status: &Status) -> Cell {
    if status.blocks_total == 0 {
        Cell::Number(0.0, "-".into())
    } else {
        share(status.blocks_seen, status.blocks_total)
    }
}

fn last_bug(Seen { status, now }: &Seen) -> Cell {
    Cell::Number(
        status.last_find_at.unwrap_or(0.0),
        status.last_find_at.map_or("none".into(), |at| text::duration(now - at)),
    )
}

#[rustfmt::skip]
pub const COLUMNS: &[Column<Seen>] = &[
    Column { title: "NAME", width: 0, from: 0, cell: |seen| Cell::text(&seen.status.name) },
    Column { title: "ANALYZER", width: 20, from: 150, cell: |seen| Cell::text(&format!("{} {}", seen.status.analyzer, seen.status.version)) },
    Column { title: "STATE", width: 8, from: 0, cell: |seen| state(&seen.status) },
    Column { title: "TIME", width: 6, from: 0, cell: |seen| Cell::Number(seen.status.elapsed_s(), text::duration(seen.status.elapsed_s())) },
    Column { title: "EXECS", width: 6, from: 95, cell: |seen| Cell::count(seen.status.execs) },
    Column { title: "EXEC/S", width: 6, from: 0, cell: |seen| rate(seen.status.speed().0) },
    Column { title: "VERD/S", width: 6, from: 0, cell: |seen| rate(seen.status.speed().1) },
    Column { title: "BUGS", width: 4, from: 0, cell: |seen| Cell::count(seen.status.bugs) },
    Column { title: "PENDING", width: 7, from: 95, cell: |seen| Cell::count(seen.status.pending) },
    Column { title: "LAST BUG", width: 8, from: 0, cell: last_bug },
    Column { title: "SEEDS", width: 5, from: 0, cell: |seen| share(seen.status.seeds_visited, seen.status.seeds_total) },
    Column { title: "SITES", width: 5, from: 0, cell: |seen| share(seen.status.sites_asked, seen.status.sites_total) },
    Column { title: "CODE", width: 4, from: 130, cell: |seen| coverage(&seen.status) },
    Column { title: "T-OUT", width: 5, from: 0, cell: |seen| share(seen.status.timeouts, seen.status.iterations) },
    Column { title: "WARNING", width: 0, from: 118, cell: |seen| Cell::Text(seen.status.warning().unwrap_or_default(), theme::ALARM) },
];
