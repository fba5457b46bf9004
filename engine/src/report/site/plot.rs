//! The geometry of a line plot over time. `templates/parts.html` draws it as SVG.

use std::ops::Range;

use serde::Serialize;

/// The style sheet has so many colours, each with its own kind of line.
const MOST_SERIES: usize = 6;
const MOST_TICKS: f64 = 5.0;
/// Where the axes lie in the template's view box. Its y grows downwards.
const ACROSS: Range<f64> = 44.0..456.0;
const UP: Range<f64> = 146.0..10.0;
const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;

pub struct Series {
    pub name: String,
    /// Where it ends, in words.
    pub outcome: String,
    /// Seconds, and the value then.
    pub points: Vec<(f64, f64)>,
}

#[derive(Serialize)]
pub struct Plot {
    /// What the time is counted from.
    time_axis: &'static str,
    /// Each tick has its position and its label.
    time_ticks: Vec<(f64, String)>,
    value_ticks: Vec<(f64, String)>,
    lines: Vec<Line>,
    /// How many series there was no room for.
    cut: usize,
}

#[derive(Serialize)]
struct Line {
    name: String,
    outcome: String,
    /// As the attribute `points` of SVG takes them.
    points: String,
}

impl Plot {
    /// The most telling series come first. `unit` follows each value. `None` if there are no series.
    pub fn of(mut series: Vec<Series>, time_axis: &'static str, unit: &str) -> Option<Self> {
        let cut = series.len().saturating_sub(MOST_SERIES);
        series.truncate(MOST_SERIES);
        // An analyzer then mostly has the same colour in both plots.
        series.sort_by(|one, other| one.name.cmp(&other.name));
        let points = || series.iter().flat_map(|series| &series.points);
        let end = points().map(|(time, _)| *time).reduce(f64::max)?.max(1.0);
        let greatest = points().map(|(_, value)| *value).fold(1.0, f64::max);
        let value_step = round_step(greatest);
        let top = (greatest / value_step).ceil() * value_step;
        let (time_unit, symbol) = unit_for(end);
        let time_step = round_step(end / time_unit);

        let x = |time: f64| place(time / end, ACROSS);
        let y = |value: f64| place(value / top, UP);
        let time_ticks = ticks(time_step, end / time_unit).map(|at| (x(at * time_unit), format!("{at} {symbol}")));
        let line = |Series { name, outcome, points }| {
            let points = points.into_iter().map(|(time, value)| format!("{},{}", x(time), y(value)));
            Line { name, outcome, points: Vec::from_iter(points).join(" ") }
        };
        Some(Self {
            time_axis,
            time_ticks: time_ticks.collect(),
            value_ticks: ticks(value_step, top).map(|value| (y(value), format!("{value}{unit}"))).collect(),
            lines: series.into_iter().map(line).collect(),
            cut,
        })
    }
}

fn place(share: f64, axis: Range<f64>) -> f64 {
    (10.0 * (axis.start + share * (axis.end - axis.start))).round() / 10.0
}

/// The least of 1, 2, 5, 10, 20 and so on that reaches `extent` in few enough ticks.
fn round_step(extent: f64) -> f64 {
    let mut steps = (0..f64::MAX_10_EXP).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    steps.find(|step| step * MOST_TICKS >= extent).unwrap_or(extent)
}

fn ticks(step: f64, end: f64) -> impl Iterator<Item = f64> {
    (0..=MOST_TICKS as u32).map(move |count| f64::from(count) * step).filter(move |tick| *tick <= end)
}

/// The largest unit of which the time has a few, in seconds and by its symbol.
fn unit_for(seconds: f64) -> (f64, &'static str) {
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "min")];
    units.into_iter().find(|(unit, _)| seconds >= 3.0 * unit).unwrap_or((1.0, "s"))
}

/// Such as `90 min`.
pub fn duration(seconds: f64) -> String {
    let (unit, symbol) = unit_for(seconds);
    format!("{:.0} {symbol}", seconds / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plot(points: &[(f64, f64)]) -> Plot {
        let series = Series { name: String::new(), outcome: String::new(), points: points.to_vec() };
        Plot::of(vec![series], "", "%").unwrap()
    }

    fn labels(ticks: &[(f64, String)]) -> Vec<&str> {
        ticks.iter().map(|(_, label)| label.as_str()).collect()
    }

    #[test]
    fn ticks_are_round_and_the_line_is_drawn_to_their_scale() {
        let plot = plot(&[(0.0, 0.0), (4.0 * HOUR, 20.0), (8.0 * HOUR, 37.0)]);
        assert_eq!(labels(&plot.time_ticks), ["0 h", "2 h", "4 h", "6 h", "8 h"]);
        assert_eq!(labels(&plot.value_ticks), ["0%", "10%", "20%", "30%", "40%"]);
        let middle = format!(" {},{} ", plot.time_ticks[2].0, plot.value_ticks[2].0);
        assert!(plot.lines[0].points.contains(&middle), "{}", plot.lines[0].points);
    }

    #[test]
    fn a_campaign_that_has_just_begun_has_axes_all_the_same() {
        let plot = plot(&[(0.0, 0.0)]);
        assert_eq!((labels(&plot.time_ticks), labels(&plot.value_ticks)), (vec!["0 s", "1 s"], vec!["0%", "1%"]));
    }
}
