//! Versions of an analyzer, as far as they can be put in order.

use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

/// The numbers at the start of a version: `25.0-beta` is 25.0.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(Vec<u32>);

impl Version {
    /// `None` if the text does not start with a number.
    pub fn of(text: &str) -> Option<Self> {
        let end = text.find(|character: char| character != '.' && !character.is_ascii_digit()).unwrap_or(text.len());
        let numbers: Vec<u32> = text[..end].split('.').map_while(|part| part.parse().ok()).collect();
        if numbers.is_empty() { None } else { Some(Self(numbers)) }
    }

    /// `None` unless the text is nothing but numbers and the dots between them.
    pub fn exactly(text: &str) -> Option<Self> {
        Self::of(text).filter(|version| version.to_string() == text)
    }

    /// Whether this is `series` or one of its releases, as 23.1.3 is of 23.
    pub fn belongs_to(&self, series: &Self) -> bool {
        self.0.starts_with(&series.0)
    }

    pub fn major_and_minor(&self) -> (u32, u32) {
        (self.0[0], self.0.get(1).copied().unwrap_or(0))
    }

    /// A missing number counts as 0, so 8 is at least 8.0.
    pub fn is_at_least(&self, other: &Self) -> bool {
        let mut padded = self.0.clone();
        padded.resize(padded.len().max(other.0.len()), 0);
        padded >= other.0
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers: Vec<String> = self.0.iter().map(u32::to_string).collect();
        f.write_str(&numbers.join("."))
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        // TOML would read 7.10 without quotes as 7.1.
        let version = match toml::Value::deserialize(from)? {
            toml::Value::String(text) => Self::exactly(&text),
            toml::Value::Integer(major) => Self::exactly(&major.to_string()),
            _ => None,
        };
        version.ok_or_else(|| D::Error::custom("a version is a whole number such as 8, or a string such as \"8.2\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        Version::of(text).unwrap()
    }

    #[test]
    fn versions_are_compared_number_by_number() {
        assert!(version("7.10.0").is_at_least(&version("7.9")));
        assert!(version("8").is_at_least(&version("8.0")));
        assert!(!version("8.1.9").is_at_least(&version("8.2")));
        assert_eq!(version("25.0-beta"), version("25.0"));
        assert_eq!(Version::of("unknown"), None);
    }

    #[test]
    fn a_series_holds_only_the_releases_that_start_with_its_numbers() {
        assert!(version("2.20.1").belongs_to(&version("2.20")));
        assert!(!version("2.20.1").belongs_to(&version("2.2")));
        assert!(!version("2").belongs_to(&version("2.20")));
    }
}
