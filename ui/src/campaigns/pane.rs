//! One campaign's pane: nine dense lines, or charts and tables where there is room.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Padding, Paragraph, RenderDirection, Sparkline};
use sherlock_engine::{Finding, Kind, State, Status};

use super::Seen;
use crate::{text, theme, widgets};

/// From this many columns and rows on, a pane has its long form.
const ROOMY: (u16, u16) = (52, 19);
/// Each transformation, and its name where there is little room.
const OF_PROGRAMS: [(&str, &str); 3] = [("strengthen", "str"), ("weaken", "wk"), ("weaken-invariant", "inv")];
const OF_DIAGRAMS: [(&str, &str); 3] =
    [("add-transition", "add"), ("remove-transition", "rm"), ("change-target", "tgt")];

fn main_transformations(status: &Status) -> [(&'static str, &'static str); 3] {
    if OF_DIAGRAMS.iter().any(|(name, _)| status.yields.contains_key(*name)) { OF_DIAGRAMS } else { OF_PROGRAMS }
}

pub fn state_style(state: State) -> Style {
    match state {
        State::Running => theme::GOOD,
        State::Paused => theme::ACCENT,
        State::Dead | State::Failed => theme::ALARM,
        _ => theme::PLAIN,
    }
}

/// A speed of zero would look like a fault.
fn verdict_speed(status: &Status) -> String {
    if status.is_reducing() { "reducing hits".into() } else { format!("{} verdicts/s", text::rate(status.speed().1)) }
}

pub fn draw(frame: &mut Frame, area: Rect, seen: &Seen, bugs: &[Arc<Finding>], has_focus: bool) {
    let status = &seen.status;
    let state = format!("{} {}", status.state.name(), text::duration(status.elapsed_s()));
    let analyzer = if status.name == status.analyzer { String::new() } else { format!(": {}", status.analyzer) };
    let (title, room) = (format!("{}{analyzer} {}", status.name, status.version), usize::from(area.width) - 2);
    let room_for_title = room.saturating_sub(state.len() + 5);
    let title = text::head(if title.len() <= room_for_title { &title } else { &status.name }, room_for_title);
    let mut block = widgets::pane(&title, has_focus).title(widgets::aside(&state, state_style(status.state)));
    if let Some(warning) = status.warning() {
        block = block
            .title_bottom(widgets::aside(&text::head(&format!("! {warning}"), room - 2), theme::ALARM).left_aligned());
    }
    let block = block.padding(Padding::horizontal(u16::from(area.width > 44)));
    let inner = block.inner(area);
    frame.render_widget(block, area);
    if inner.width >= ROOMY.0 && inner.height >= ROOMY.1 {
        roomy(frame, inner, seen, bugs)
    } else {
        dense(frame, inner, seen)
    }
}

/// The newest second is at the right. Each bar spans three, or a slow campaign would be all spikes.
fn sparkline(frame: &mut Frame, area: Rect, history: &[u64], style: Style) {
    let each = usize::from(area.width).div_ceil(120).max(1);
    let bars: Vec<u64> =
        history.windows(3).rev().flat_map(|seconds| vec![seconds.iter().sum(); each]).take(area.width.into()).collect();
    frame.render_widget(Sparkline::default().data(bars).direction(RenderDirection::RightToLeft).style(style), area);
}

fn fact(name: &str, value: impl Into<Line<'static>>) -> Line<'static> {
    Line::from_iter(std::iter::once(Span::styled(format!("{name:6}"), theme::FAINT)).chain(value.into().spans))
}

fn bugs_by_kind(status: &Status, width: usize) -> Line<'static> {
    let line = |gap: &str, letters: usize| {
        let kinds = [Kind::Soundness, Kind::Crash, Kind::Precision].into_iter().flat_map(|kind| {
            let count = status.bugs_by_kind.get(&kind).copied().unwrap_or(0);
            let style = if count > 0 { theme::ALARM } else { theme::PLAIN };
            [Span::raw(gap.to_owned()), Span::styled(format!("{count} {}", text::head(kind.name(), letters)), style)]
        });
        fact("bugs", Vec::from_iter(kinds.skip(1)))
    };
    [line(", ", 9), line(" ", 9)].into_iter().find(|line| line.width() <= width).unwrap_or_else(|| line(" ", 7))
}

fn last_bug(Seen { status, now }: &Seen) -> Line<'static> {
    let when = status.last_find_at.map_or("no new bug yet".into(), |at| format!("{} ago", text::duration(now - at)));
    fact("last", format!("{when}, {} pending", text::count(status.pending)))
}

fn time_outs(status: &Status) -> String {
    format!("{} ({})", text::counted(status.timeouts, "time-out"), text::percent(status.timeouts, status.iterations))
}

fn gauges(status: &Status, width: usize) -> [Line<'static>; 2] {
    let pairs =
        [("seeds", status.seeds_visited, status.seeds_total), ("sites", status.sites_asked, status.sites_total)];
    pairs.map(|(name, part, whole)| {
        let bar = Span::styled(text::gauge(part, whole, width.saturating_sub(18).min(60)), theme::GOOD);
        fact(name, vec![bar, format!(" {}/{}", text::count(part), text::count(whole)).into()])
    })
}

/// The analyzer's blocks that have been reached, after their curve over the campaign's whole time.
fn coverage(status: &Status, width: usize) -> Option<Line<'static>> {
    let Status { blocks_seen: seen, blocks_total: total @ 1.., .. } = *status else { return None };
    let curve = Span::styled(text::curve(&status.blocks_curve, width.saturating_sub(22).min(60)), theme::GOOD);
    let counts = format!(" {}/{} {}", text::count(seen), text::count(total), text::percent(seen, total));
    Some(fact("code", vec![curve, counts.into()]))
}

fn current(status: &Status, width: usize) -> [Line<'static>; 2] {
    let options = if status.current_options.is_empty() { "none" } else { &status.current_options };
    [fact("seed", text::tail(&status.current_seed, width - 6)), fact("opts", text::head(options, width - 6))]
}

fn dense(frame: &mut Frame, area: Rect, seen: &Seen) {
    let (status, width) = (&seen.status, usize::from(area.width));
    let (execs, _) = status.speed();
    let yields = main_transformations(status).into_iter().map(|(name, short)| {
        let yielded = status.yields.get(name).copied().unwrap_or_default();
        format!("{short} {}/{} ", text::count(yielded.hits), text::count(yielded.iterations))
    });
    let mut lines = vec![
        Line::raw(format!("{:>16}, {}", verdict_speed(status), text::counted(status.timeouts, "time-out"))),
        bugs_by_kind(status, width),
        last_bug(seen),
    ];
    let [seeds, sites] = gauges(status, width);
    let (yields, [seed, options]) =
        (fact("hits", text::head(yields.collect::<String>().trim_end(), width - 6)), current(status, width));
    // At the very least, the gauges share a line.
    let coverage = coverage(status, width).filter(|_| area.height > 8);
    if area.height > 8 + u16::from(coverage.is_some()) {
        lines.extend([seeds, sites]);
    } else {
        let half = |part, whole| Span::styled(text::gauge(part, whole, (width - 14) / 2), theme::GOOD);
        let sites = [Span::styled("  sites ", theme::FAINT), half(status.sites_asked, status.sites_total)];
        lines.push(fact("seeds", [&[half(status.seeds_visited, status.seeds_total)][..], &sites].concat()));
    }
    lines.extend(coverage);
    lines.extend([yields, seed, options]);
    let [speed, rest] = Layout::vertical([Constraint::Fill(1), Constraint::Length(lines.len() as u16)]).areas(area);
    let [figure, chart] = Layout::horizontal([Constraint::Length(13), Constraint::Fill(1)]).areas(speed);
    let figure = Rect { y: figure.bottom().saturating_sub(1), height: 1, ..figure };
    frame.render_widget(Line::styled(format!("{:>5} exec/s", text::rate(execs)), theme::STRONG), figure);
    sparkline(frame, chart, &status.recent_execs, theme::GOOD);
    frame.render_widget(Paragraph::new(lines), rest);
}

fn roomy(frame: &mut Frame, area: Rect, seen: &Seen, bugs: &[Arc<Finding>]) {
    let (status, width) = (&seen.status, usize::from(area.width));
    let lines = roomy_facts(seen, width);
    let spare = area.height.saturating_sub(lines.len() as u16 + 2);
    let chart = (spare / 3).clamp(1, 8);
    let heights = [1, chart, 1, chart.div_ceil(2), lines.len() as u16].map(Constraint::Length);
    let areas = Layout::vertical(heights.into_iter().chain([Constraint::Fill(1)])).split(area);
    let exec_speed = format!("{} exec/s", text::rate(status.speed().0));
    for (areas, speed, total, history, style) in [
        (&areas[0..2], exec_speed, status.execs, &status.recent_execs, theme::GOOD),
        (&areas[2..4], verdict_speed(status), status.verdicts, &status.recent_verdicts, theme::ACCENT),
    ] {
        let peak = text::count(history.iter().copied().max().unwrap_or(0));
        frame.render_widget(Line::styled(speed, theme::STRONG), areas[0]);
        frame.render_widget(Line::raw(format!("peak {peak}, {} in all", text::count(total))).right_aligned(), areas[0]);
        sparkline(frame, areas[1], history, style);
    }
    frame.render_widget(Paragraph::new(lines), areas[4]);

    let own =
        bugs.iter().rev().filter(|bug| bug.record.analyzer == status.analyzer && bug.record.version == status.version);
    let rows = own.take(areas[5].height.saturating_sub(2).into()).map(|bug| {
        Line::raw(text::head(&format!("{:>5} {:9} {}", bug.id, bug.record.kind.name(), bug.record.title()), width))
    });
    let rows: Vec<_> = rows.collect();
    if !rows.is_empty() {
        let heading = vec![
            Line::default(),
            Line::styled(format!("newest bugs of {}", text::printable(&status.analyzer)), theme::FAINT),
        ];
        frame.render_widget(Paragraph::new([heading, rows].concat()), areas[5]);
    }
}

fn roomy_facts(seen: &Seen, width: usize) -> Vec<Line<'static>> {
    let status = &seen.status;
    let mut lines = vec![bugs_by_kind(status, width), last_bug(seen)];
    lines.extend(gauges(status, width));
    lines.extend(coverage(status, width));
    lines.extend(current(status, width));
    let (unanswered, dismissed) = (text::count(status.unanswered), text::count(status.dismissed));
    lines.push(fact("lost", format!("{}, {unanswered} unanswered, {dismissed} dismissed", time_outs(status))));
    let (analyzer, all) = (status.analyzer_cpu_s, status.analyzer_cpu_s + status.other_cpu_s);
    let share = text::percent((1000.0 * analyzer) as u64, (1000.0 * all) as u64);
    lines.push(fact("cpu", format!("{}, {share} in the analyzer; -s {}", text::duration(all), status.random_seed)));
    let row = |[name, runs, new, hits]: [&str; 4]| format!("{name:17}{runs:>11}{new:>13}{hits:>7}");
    lines.extend([
        Line::default(),
        Line::styled(row(["transformation", "iterations", "new patterns", "hits"]), theme::FAINT),
    ]);
    let usual: Vec<&str> = std::iter::once("init").chain(main_transformations(status).map(|(name, _)| name)).collect();
    let others = status.yields.keys().map(String::as_str).filter(|name| !usual.contains(name));
    lines.extend(usual.iter().copied().chain(others).map(|name| {
        let name = &text::head(name, 17)[..];
        let yielded = status.yields.get(name).copied().unwrap_or_default();
        let [runs, new, hits] = [yielded.iterations, yielded.accepted, yielded.hits].map(text::count);
        Line::raw(row([name, &runs, &new, &hits]))
    }));
    // The border has room for only its start.
    let failure = status.problem.iter().filter(|_| status.state == State::Failed);
    lines.extend(failure.flat_map(|problem| widgets::lines(problem, width as u16, theme::ALARM)));
    lines
}
