//! The two kinds of text in an adapter file that are more than text.

use regex::{Regex, RegexBuilder};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

/// Part of a command line, written as a shell would split it.
#[derive(Debug, Default)]
pub struct Words(pub Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let line = String::deserialize(from)?;
        shell_words::split(&line).map(Self).map_err(D::Error::custom)
    }
}

/// A regular expression in which `^` and `$` match at each line.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Default for Pattern {
    fn default() -> Self {
        Self(Regex::new("").expect("the empty pattern is one"))
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let source = String::deserialize(from)?;
        let regex = RegexBuilder::new(&source).multi_line(true).build();
        regex.map(Self).map_err(D::Error::custom)
    }
}

pub(super) fn pattern_with<'de, D: Deserializer<'de>>(from: D, groups: &[&str]) -> Result<Pattern, D::Error> {
    let pattern = Pattern::deserialize(from)?;
    match groups.iter().find(|group| !pattern.capture_names().any(|name| name == Some(group))) {
        Some(missing) => Err(D::Error::custom(format!("the pattern needs a group `(?<{missing}>…)`"))),
        None => Ok(pattern),
    }
}
