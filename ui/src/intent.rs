//! What a window asks of the app, and what the app asks of a window.

use std::sync::Arc;

use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use sherlock_engine::{Finding, Label, Order, Status};

use crate::widgets::Menu;

/// What the user wants, beyond moving about.
#[derive(Clone)]
pub enum Intent {
    /// Asks y/n first.
    Confirm(String, Box<Intent>),
    Menu(Menu),
    Sort(usize),
    Filter(usize),
    Order(Vec<String>, Order),
    /// Opens the form, with the build that this campaign tests.
    NewCampaign(Option<Box<Status>>),
    RunConfiguration,
    Label(Arc<Finding>, Label),
    Note(Arc<Finding>),
    /// Asks of which finding it is a duplicate, and offers this answer.
    AskForOriginal(Arc<Finding>, String),
    /// With the number of the example.
    Split(Arc<Finding>, u64),
    Undo,
    Recheck(Arc<Finding>),
    Reduce(Arc<Finding>),
    StopReducing,
    WriteReport(Arc<Finding>),
    Copy(Arc<Finding>),
    Edit(Arc<Finding>),
    /// These two ask for a folder first.
    Export(Arc<Finding>),
    WriteSite,
    /// Ends the examinations, so that the site is written with what is known.
    FinishSite,
    /// With the tasks of job arrays that have yet to start.
    StopAll,
    StopAndQuit,
}

/// A key, and what it does in a word or two.
pub type Hint = (&'static str, &'static str);

pub trait Window {
    fn draw(&mut self, frame: &mut Frame, area: Rect);
    /// The user has switched to it.
    fn enter(&mut self) {}
    fn hints(&self) -> Vec<Hint>;
    /// `hjkl` arrive as arrows.
    fn key(&mut self, key: KeyCode) -> Option<Intent>;
    fn click(&mut self, at: Position);
    fn scroll(&mut self, at: Position, steps: isize);
    fn search(&self) -> &str;
    fn search_for(&mut self, words: &str);
    fn sort_by(&mut self, _column: usize) {}
    fn filter_by(&mut self, _choice: usize) {}
}
