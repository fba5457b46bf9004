//! Reads a TOML document, with errors that name the line and the nearest valid name.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue, Deserializer};

const SIZE_LIMIT: u64 = 4 << 20;
const LEAST_LIKENESS: f64 = 0.8;

pub(crate) fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(size as u64 <= SIZE_LIMIT, "{} is larger than the limit of 4 MiB", path.display());
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str, origin: &str) -> Result<T> {
    parse_over("", text, origin)
}

/// `text`, with the keys of `base` that it lacks. `base` must have no mistake of its own.
pub(crate) fn parse_over<T: DeserializeOwned>(base: &str, text: &str, origin: &str) -> Result<T> {
    let parsed = DeTable::parse(text).and_then(|mut table| {
        inherit(table.get_mut(), DeTable::parse(base)?.into_inner());
        T::deserialize(Deserializer::from(table))
    });
    parsed.map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&b| b == b'\n').count();
        anyhow!("{origin}, line {line}: {}", reword(error.message()))
    })
}

fn inherit<'a>(table: &mut DeTable<'a>, base: DeTable<'a>) {
    for (key, value) in base {
        match table.get_mut(&key).map(toml::Spanned::get_mut) {
            None => drop(table.insert(key, value)),
            Some(DeValue::Table(own)) => {
                if let DeValue::Table(inherited) = value.into_inner() {
                    inherit(own, inherited);
                }
            }
            Some(_) => {}
        }
    }
}

/// serde lists the wrong name and then the valid ones, each between backticks.
fn reword(message: &str) -> String {
    let what = match message.split(' ').take(2).collect::<Vec<_>>()[..] {
        ["unknown", "field"] => "key",
        ["unknown", "variant"] => "value",
        _ => return message.to_owned(),
    };
    let mut names = message.split('`').skip(1).step_by(2);
    let wrong = names.next().unwrap_or_default();
    match nearest(wrong, names) {
        Some(valid) => format!("unknown {what} `{wrong}`; did you mean `{valid}`?"),
        None => format!("unknown {what} {}", message.splitn(3, ' ').last().unwrap_or_default()),
    }
}

/// The valid name that is most like a wrong one, unless none is close enough to be a slip of the hand.
pub fn nearest<'a>(wrong: &str, valid: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |name: &str| strsim::jaro_winkler(&wrong.to_lowercase(), name);
    valid.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) >= LEAST_LIKENESS)
}
