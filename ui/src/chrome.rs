//! What surrounds every window: the keys, the status bar and the help.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use sherlock_engine::Totals;

use crate::intent::Hint;
use crate::{text, theme, widgets};

pub const WINDOWS: [&str; 4] = ["campaigns", "triage", "seeds", "log"];
pub const ALWAYS: &[Hint] = &[("?", "help"), ("d", "detach"), ("q", "quit")];
const MOST_KEY_LINES: usize = 2;

/// As many of `hints` as fit, and `last` at the right of the last line.
pub fn keys(hints: &[Hint], last: &[Hint], width: u16) -> Vec<Line<'static>> {
    let spans =
        |(key, meaning): &Hint| [Span::styled(format!(" {key}"), theme::STRONG), Span::raw(format!(" {meaning} "))];
    // The space after a line's last hint may fall off.
    let (last, width) = (Line::from_iter(last.iter().flat_map(spans)), usize::from(width) + 1);
    let (mut lines, mut line) = (Vec::new(), Line::default());
    for hint in hints.iter().map(|hint| Line::from(spans(hint).to_vec())) {
        let is_last_line = lines.len() + 1 == MOST_KEY_LINES;
        match line.width() + hint.width() {
            needed if is_last_line && needed + last.width() > width => break,
            needed if needed > width => lines.push(std::mem::take(&mut line)),
            _ => {}
        }
        line.extend(hint.spans);
    }
    if line.width() + last.width() > width {
        lines.push(std::mem::take(&mut line));
    }
    line.push_span(" ".repeat(width.saturating_sub(line.width() + last.width() + 1)));
    line.extend(last.spans);
    lines.push(line);
    lines
}

fn tab(index: usize, current: usize) -> Span<'static> {
    let (mark, style) = if index == current { ('*', theme::SELECTED) } else { (' ', theme::PLAIN) };
    Span::styled(format!(" {}:{}{mark}", index + 1, WINDOWS[index]), style)
}

/// The window whose name is at this column of the status bar.
pub fn tab_at(column: u16) -> Option<usize> {
    let mut end = 0;
    (0..WINDOWS.len()).find(|&index| {
        end += tab(index, 0).width();
        usize::from(column) < end
    })
}

/// `bugs` are all of them, and the unlabelled ones.
pub fn status_bar(frame: &mut Frame, area: Rect, window: usize, totals: &Totals, bugs: (u64, u64), now: f64) {
    let tabs = Line::from_iter((0..WINDOWS.len()).map(|index| tab(index, window)));
    let some = |count: usize, state: &str| (count > 0).then(|| format!("{count} {state}"));
    // Each with its rank: the greatest is the first to go.
    let mut parts: Vec<(u8, String)> = [
        (0, Some(format!("{} running", totals.running))),
        (2, some(totals.paused, "paused")),
        (2, some(totals.dead, "dead")),
        (3, Some(format!("{} exec/s", text::rate(totals.execs_per_second)))),
        (6, Some(format!("{} verdicts/s", text::rate(totals.verdicts_per_second)))),
        (8, Some(text::counted(totals.execs, "exec"))),
        (7, Some(format!("{} of seeds", text::percent(totals.seeds_visited, totals.seeds_total)))),
        (1, Some(text::counted(bugs.0, "bug"))),
        (4, Some(format!("{} new", text::count(bugs.1)))),
        (5, totals.last_find_at.map(|at| format!("last {} ago", text::duration(now - at)))),
    ]
    .into_iter()
    .filter_map(|(rank, part)| Some((rank, part?)))
    .collect();
    let joined = |parts: &[(u8, String)]| parts.iter().map(|(_, part)| &part[..]).collect::<Vec<_>>().join(" | ") + " ";
    while let Some(least) = (0..parts.len()).max_by_key(|&index| parts[index].0)
        && tabs.width() + joined(&parts).len() >= area.width.into()
    {
        parts.remove(least);
    }
    frame.render_widget(Paragraph::new(tabs).style(theme::BAR), area);
    frame.render_widget(Line::raw(joined(&parts)).right_aligned(), area);
}

/// In two columns. An entry without a meaning is a heading.
const HELP: [&[Hint]; 2] = [
    &[
        ("Everywhere", ""),
        ("1-4, Tab", "choose a window"),
        ("arrows, hjkl", "move; the mouse does too"),
        ("g, G", "first, last"),
        ("/", "search"),
        ("s", "sort"),
        ("z", "zoom"),
        ("Esc", "back; end a search"),
        ("W", "write the web site"),
        ("d", "detach: campaigns go on"),
        ("q", "stop them and quit"),
        ("", ""),
        ("Campaigns", ""),
        ("t", "table or panes"),
        ("n", "start a new one"),
        ("R", "start sherlock.toml's"),
        ("p, P", "pause or resume one, all"),
        ("x, X", "stop one, all"),
    ],
    &[
        ("Triage", ""),
        ("c, r", "label confirmed, reported"),
        ("i, N", "label ignored, new again"),
        ("D, =", "a duplicate; say of which"),
        ("[, ]", "previous, next example"),
        ("S", "split that example off"),
        ("n", "add a note"),
        ("u", "undo a label or a note"),
        ("f, o", "filter; fold or unfold"),
        ("→, ←", "scroll it, or the list"),
        ("space", "page through it"),
        ("J, K", "next, previous finding"),
        ("v", "re-check it"),
        ("m", "reduce with C-Reduce; stop"),
        ("w", "write the report"),
        ("y", "copy the report"),
        ("e", "open the report in $EDITOR"),
        ("E", "export a regression test"),
    ],
];

pub fn help(frame: &mut Frame, area: Rect) {
    let room = widgets::popup(frame, area, "Keys", 74, HELP[0].len() as u16);
    for (entries, (x, key_width)) in HELP.into_iter().zip([(0, 14), (41, 7)]) {
        let lines = entries.iter().map(|(key, meaning)| {
            let style = if meaning.is_empty() { theme::STRONG.patch(theme::GOOD) } else { theme::STRONG };
            Line::from(vec![Span::styled(format!("{key:key_width$}"), style), Span::raw(*meaning)])
        });
        frame.render_widget(
            Paragraph::new(Vec::from_iter(lines)),
            Rect { x: room.x + x, width: room.width - x, ..room },
        );
    }
}
