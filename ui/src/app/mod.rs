//! The state of the interface, kept in step with the output folder.

mod actions;
mod draw;
mod input;
mod launch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use ratatui::layout::Rect;
use sherlock_config::Config;
use sherlock_engine::{Finding, Label, Monitor, Status, Store};
use tui_input::Input;

use crate::campaigns::{Campaigns, Form};
use crate::helpers::{Helper, Purpose};
use crate::intent::{Intent, Window};
use crate::log::{Entry, Log, OwnLog};
use crate::seeds::Seeds;
use crate::triage::Triage;
use crate::widgets::{Field, Menu};
use crate::{Options, text};

const REFRESH_INTERVAL: Duration = Duration::from_secs(1);
/// For this long after the user has asked for something, the folder is read at every tick.
const EAGERNESS: Duration = Duration::from_secs(3);
const MESSAGE_TIME: Duration = Duration::from_secs(6);
/// A campaign that has just been killed looks alive for some seconds.
const STOPPING_TIME: Duration = Duration::from_secs(20);

/// What only the owner of the terminal can do.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Copy(String),
    Edit(PathBuf),
}

/// What takes the keys in place of the window.
enum Dialog {
    Help,
    Menu(Menu),
    Form(Box<Form>),
    Confirm(String, Intent),
    Search(Input),
    Note(Arc<Finding>, Input),
    /// Asks for the id of the finding that this one repeats.
    Original(Arc<Finding>, Input),
    /// Asks where to write something.
    Folder(Product, Field),
}

/// What the user takes away.
enum Product {
    RegressionTest(Arc<Finding>),
    Site,
}

struct Message {
    text: String,
    is_error: bool,
    /// `None` for one that stays until a key is pressed.
    until: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Detach,
    Stopping(Instant),
}

pub struct App {
    pub has_colour: bool,
    options: Options,
    clock: fn() -> f64,
    store: Store,
    monitor: Monitor,
    own_log: OwnLog,
    statuses: Vec<Status>,
    /// All the bugs, and the unlabelled ones.
    bugs: (u64, u64),
    refreshed: Instant,
    eager_until: Instant,
    config_modified: Option<SystemTime>,
    window: usize,
    campaigns: Campaigns,
    triage: Triage,
    seeds: Seeds,
    log: Log,
    dialog: Option<Dialog>,
    message: Option<Message>,
    helpers: Vec<Helper>,
    /// Since when we wait for a campaign to appear, by `clock`.
    starting_since: Option<f64>,
    /// Each finding as it was before a label or a note.
    undoable: Vec<Arc<Finding>>,
    exit: Option<Exit>,
    area: Rect,
}

impl App {
    /// Attaches to the campaigns that run, or starts some.
    pub fn open(options: Options, own_log: OwnLog, clock: fn() -> f64) -> Result<Self> {
        ensure!(!options.out.is_file(), "the output folder {} is a file", options.out.display());
        let store = if options.only_attach { Store::existing(&options.out)? } else { Store::at(&options.out) };
        options.config.as_deref().map(Config::load).transpose()?;
        let mut app = Self {
            has_colour: true,
            options,
            clock,
            monitor: Monitor::new(store.clone()),
            store,
            own_log,
            statuses: Vec::new(),
            bugs: (0, 0),
            refreshed: Instant::now(),
            eager_until: Instant::now(),
            config_modified: None,
            window: 0,
            campaigns: Campaigns::new(),
            triage: Triage::new(),
            seeds: Seeds::new(),
            log: Log::new(),
            dialog: None,
            message: None,
            helpers: Vec::new(),
            starting_since: None,
            undoable: Vec::new(),
            exit: None,
            area: Rect::ZERO,
        };
        app.config_was_saved();
        app.refresh();
        let has_work = if app.options.config.is_some() { app.is_config_followed() } else { app.alive().count() > 0 };
        if !has_work && !app.options.only_attach {
            app.run_configuration()?;
        }
        Ok(app)
    }

    fn window(&mut self) -> &mut dyn Window {
        match self.window {
            0 => &mut self.campaigns,
            1 => &mut self.triage,
            2 => &mut self.seeds,
            _ => &mut self.log,
        }
    }

    fn alive(&self) -> impl Iterator<Item = &Status> {
        self.statuses.iter().filter(|status| status.state.is_alive())
    }

    /// Returns whether there may be anything new to draw.
    pub fn tick(&mut self) -> bool {
        let has_ended = self.hear_helpers();
        let is_due = has_ended || self.refreshed.elapsed() >= REFRESH_INTERVAL || Instant::now() < self.eager_until;
        if is_due {
            self.message.take_if(|message| message.until.is_some_and(|until| until < Instant::now()));
            self.refresh();
            self.follow_config();
        }
        is_due
    }

    pub fn refresh(&mut self) {
        self.refreshed = Instant::now();
        self.statuses = self.monitor.campaigns();
        self.campaigns.update(&self.statuses, (self.clock)());
        self.notice_new_campaigns();
        if self.monitor.refresh_findings() {
            let findings: Vec<_> = self.monitor.findings().cloned().collect();
            let bugs = || findings.iter().filter(|finding| finding.record.is_bug());
            self.bugs = (bugs().count() as u64, bugs().filter(|bug| bug.triage.label == Label::New).count() as u64);
            self.campaigns.update_findings(&findings);
            self.triage.update(findings);
        }
        // These two are long, and are read only while they are in sight.
        match self.window {
            2 => self.monitor.changed_seeds().into_iter().for_each(|seeds| self.seeds.update(seeds)),
            3 => self.monitor.changed_logs().into_iter().for_each(|logs| self.log.update(&logs)),
            _ => {}
        }
        for entry in self.own_log.take_lines().iter().map(|line| Entry::of("", line)) {
            if entry.is_warning && self.message.as_ref().is_none_or(|message| message.until.is_some()) {
                self.show(entry.message.clone(), false);
            }
            self.log.add_own(entry);
        }
    }

    fn hurry(&mut self) {
        self.eager_until = Instant::now() + EAGERNESS;
    }

    fn show(&mut self, text: String, is_error: bool) {
        self.message = Some(Message { text, is_error, until: (!is_error).then(|| Instant::now() + MESSAGE_TIME) });
    }

    /// For the end of a long wait, when the user may be looking elsewhere.
    fn announce(&mut self, news: String) {
        self.report(Ok(news));
        self.message.iter_mut().for_each(|message| message.until = None);
    }

    /// Tells the user how something went, on the screen and in the log.
    pub fn report(&mut self, result: Result<String>) {
        let is_error = result.is_err();
        let text = text::printable(&result.unwrap_or_else(|error| format!("{error:#}")));
        if is_error {
            tracing::warn!("{text}");
        } else {
            tracing::info!("{text}");
        }
        self.show(text, is_error);
    }

    fn has_campaigns(&self) -> bool {
        self.alive().count() > 0 || self.helpers.iter().any(|helper| helper.purpose.is_run())
    }

    pub fn is_over(&self) -> bool {
        match self.exit {
            Some(Exit::Stopping(since)) => !self.has_campaigns() || since.elapsed() > STOPPING_TIME,
            exit => exit.is_some(),
        }
    }

    /// Ends the helpers but for the runs, and returns the last words.
    pub fn close(mut self) -> String {
        let mut words = Vec::new();
        if self.has_campaigns() {
            words.push(
                "Detached; the campaigns go on. `sherlock-tui` attaches again, and `sherlock whatsup` shows them."
                    .into(),
            );
        }
        for helper in self.helpers.extract_if(.., |helper| !helper.purpose.is_run()) {
            helper.interrupt();
            let ended = helper.wait();
            if matches!(ended.purpose, Purpose::Reduce(_) | Purpose::Site) {
                words.extend(ended.output.lines().map(text::printable));
            }
        }
        words.push(match self.bugs {
            (0, _) => match self.store.pending_count().unwrap_or(0) {
                0 => "No bug has been found.".into(),
                hits => format!(
                    "No bug is listed, and {} not reduced yet; see `sherlock min`.",
                    text::counted(hits as u64, "hit")
                ),
            },
            (all, new) => {
                format!("{}, {new} of them unlabelled. `sherlock summary` lists them.", text::counted(all, "bug"))
            }
        });
        words.retain(|line| !line.is_empty());
        words.join("\n")
    }
}
