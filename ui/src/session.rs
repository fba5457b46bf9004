//! The loop between the terminal and the [`App`].

use std::io::{IsTerminal, stdin, stdout};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crossterm::clipboard::CopyToClipboard;
use crossterm::event;
use sherlock_engine::Status;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Options;
use crate::app::{App, Effect};
use crate::log::OwnLog;
use crate::screen::Screen;

/// How soon a signal, or the end of a helper, is noticed.
const TICK: Duration = Duration::from_millis(100);

/// Runs until the user quits or detaches, and returns what to tell them then.
pub fn run(options: Options) -> Result<String> {
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "sherlock-tui needs a terminal; without one, use `sherlock run --all` and `sherlock whatsup`"
    );
    let own_log = OwnLog::default();
    let _logging = tracing::dispatcher::set_default(&own_log.subscriber());
    let [is_interrupted, is_terminated] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    // A hang-up is left to end us: there is then no terminal to restore.
    signal_hook::flag::register(SIGINT, is_interrupted.clone())?;
    signal_hook::flag::register(SIGTERM, is_terminated.clone())?;
    let mut app = App::open(options, own_log, Status::now)?;
    app.has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let (mut screen, mut is_stale) = (Screen::take()?, true);
    while !is_interrupted.load(Ordering::Relaxed) && !is_terminated.load(Ordering::Relaxed) && !app.is_over() {
        is_stale |= app.tick();
        if std::mem::take(&mut is_stale) {
            screen.0.draw(|frame| app.draw(frame))?;
        }
        // Keys that come in a burst get one frame.
        let mut patience = TICK;
        while !app.is_over() && event::poll(std::mem::take(&mut patience))? {
            let event = event::read()?;
            is_stale |= !event.as_mouse_event().is_some_and(|mouse| mouse.kind.is_moved());
            match app.take(&event) {
                Some(Effect::Copy(text)) => crossterm::execute!(stdout(), CopyToClipboard::to_clipboard_from(text))?,
                Some(Effect::Edit(file)) => {
                    drop(screen);
                    app.report(edit(&file).map(|()| format!("Your draft is {}.", file.display())));
                    // Ctrl-C in the editor was not meant for us.
                    is_interrupted.store(false, Ordering::Relaxed);
                    screen = Screen::take()?;
                }
                None => {}
            }
        }
    }
    drop(screen);
    Ok(app.close())
}

fn edit(file: &Path) -> Result<()> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let editor = chosen.into_iter().find(|line| !line.trim().is_empty()).unwrap_or("vi".into());
    let words = shell_words::split(&editor).context("cannot read $EDITOR")?;
    let (program, arguments) = words.split_first().context("$EDITOR names no program")?;
    let status = Command::new(program).args(arguments).arg(std::path::absolute(file)?).status();
    let status = status.with_context(|| format!("cannot start the editor {program}; set $EDITOR"))?;
    ensure!(status.success(), "the editor {program} ended with {status}");
    Ok(())
}
