//! Reads diagrams and targets. Unlike the analyzers, it refuses what is malformed.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Diagram, Target, ThreadState, Transition};
use crate::c::source;

struct Words<I> {
    words: I,
    /// Of the last word.
    line: usize,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Words<I> {
    fn next(&mut self, wanted: &str) -> Result<&'a str> {
        let (line, word) = self.words.next().with_context(|| format!("the file ends where {wanted} should be"))?;
        self.line = line;
        Ok(word)
    }

    fn number(&mut self, wanted: &str) -> Result<u32> {
        let word = self.next(wanted)?;
        word.parse()
            .ok()
            .filter(|_| !word.starts_with('+'))
            .with_context(|| format!("expected {wanted}, not `{word:.40}`"))
    }

    fn state(&mut self, diagram: &Diagram) -> Result<ThreadState> {
        let shared = within(self.number("a shared state")?, diagram.shared, "shared")?;
        Ok(ThreadState { shared, local: within(self.number("a local state")?, diagram.local, "local")? })
    }

    fn transition(&mut self, diagram: &Diagram) -> Result<Transition> {
        let from = self.state(diagram)?;
        let spawns = match self.next("`->` or `+>`")? {
            "->" => false,
            "+>" => true,
            other => bail!("expected `->` or `+>`, not `{other:.40}`"),
        };
        Ok(Transition { from, to: self.state(diagram)?, spawns })
    }
}

fn within(state: u32, count: u32, kind: &str) -> Result<u32> {
    ensure!(state < count, "there is no {kind} state {state}: the header gives {count}, which count from 0");
    Ok(state)
}

fn decoded(bytes: &[u8]) -> String {
    source::plain_lines(encoding_rs::UTF_8.decode(bytes).0.as_bytes()).to_string()
}

impl Diagram {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decoded(bytes);
        let lines = (1..).zip(text.lines().map(|line| line.split('#').next().unwrap_or_default()));
        let words = lines.flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)));
        let mut words = Words { words: words.peekable(), line: 1 };
        let mut read = || -> Result<Self> {
            let (shared, local) =
                (words.number("the number of shared states")?, words.number("the number of local states")?);
            ensure!(shared > 0 && local > 0, "there must be a shared state and a local state");
            let mut diagram = Self { shared, local, transitions: Vec::new() };
            while words.words.peek().is_some() {
                diagram.transitions.push(words.transition(&diagram)?);
            }
            Ok(diagram)
        };
        read().map_err(|error| anyhow!("line {}: {error}", words.line))
    }

    pub fn read(path: &Path) -> Result<Self> {
        source::read(path).and_then(|bytes| Self::parse(&bytes)).with_context(|| path.display().to_string())
    }

    /// Reads `2|3` or `2|3,3,1`.
    pub fn target(&self, text: &str) -> Result<Target> {
        let parse = || {
            let (shared, locals) = text.split_once('|')?;
            let number = |text: &str| text.trim().parse().ok();
            Some(Target { shared: number(shared)?, locals: locals.split(',').map(number).collect::<Option<_>>()? })
        };
        let target =
            parse().with_context(|| format!("`{text:.80}` is not of the form SHARED|LOCAL, such as 2|3 or 2|1,1"))?;
        within(target.shared, self.shared, "shared")?;
        target.locals.iter().try_for_each(|&local| within(local, self.local, "local").map(drop))?;
        Ok(target)
    }

    /// `text` is a target, or names a file that starts with one.
    pub fn target_or_file(&self, text: &str) -> Result<Target> {
        let path = Path::new(text);
        if text.contains('|') && !path.exists() {
            return self.target(text);
        }
        let bytes = source::read(path)
            .with_context(|| format!("`{text}` is not of the form SHARED|LOCAL, and as a file it"))?;
        let contents = decoded(&bytes);
        let mut lines = contents.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        self.target(lines.find(|line| !line.is_empty()).unwrap_or_default()).with_context(|| text.to_owned())
    }
}
