//! `triage.toml`: what the user has made of a finding. People edit it by hand, so nothing in it may hide the finding.

use std::path::Path;

use anyhow::{Context, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use serde::{Deserialize, Serialize};

use super::{FORMAT, files};

pub(super) const TRIAGE: &str = "triage.toml";

/// What the user has made of a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Triage {
    #[serde(default)]
    pub(crate) format: u32,
    pub label: Label,
    #[serde(default)]
    pub note: String,
    /// For the label "duplicate": the finding that it repeats, if the user has named one.
    #[serde(default)]
    pub duplicate_of: Option<u64>,
    /// The findings that it was split from, or that were split from it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) apart_from: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Label {
    #[default]
    New,
    Confirmed,
    Reported,
    Duplicate,
    Ignored,
}

impl Label {
    pub const ALL: [Self; 5] = [Self::New, Self::Confirmed, Self::Reported, Self::Duplicate, Self::Ignored];

    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Confirmed => "confirmed",
            Self::Reported => "reported",
            Self::Duplicate => "duplicate",
            Self::Ignored => "ignored",
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AsTyped {
    label: Option<String>,
    note: String,
    duplicate_of: Option<u64>,
    apart_from: Vec<u64>,
}

impl Triage {
    /// Whatever it cannot understand goes into the note, where the next `triage` keeps it.
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(TRIAGE);
        let Some(bytes) = files::read(&path)? else { return Ok(Self::default()) };
        files::check_format(&path)?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes, true);
        let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(&bytes);
        let AsTyped { label, mut note, duplicate_of, apart_from } =
            toml::from_str(&text).unwrap_or_else(|error: toml::de::Error| {
                tracing::warn!("cannot read {}, so it is shown as a note: {}", path.display(), error.message());
                AsTyped { note: text.trim().to_owned(), ..AsTyped::default() }
            });
        let typed = label.as_deref().map_or(Label::New.name(), str::trim);
        let known = Label::ALL.into_iter().find(|label| label.name().eq_ignore_ascii_case(typed));
        if known.is_none() {
            tracing::warn!("{} has the unknown label `{typed}`, which is shown in its note", path.display());
            note = if note.is_empty() { typed.to_owned() } else { format!("{typed}: {note}") };
        }
        let duplicate_of = duplicate_of.filter(|_| known == Some(Label::Duplicate));
        Ok(Self { format: FORMAT, label: known.unwrap_or_default(), note, duplicate_of, apart_from })
    }

    /// Without a new `note`, the old one stays.
    pub(super) fn change(folder: &Path, label: Label, note: Option<String>) -> Result<()> {
        let old = Self::read(folder)?;
        let duplicate_of = old.duplicate_of.filter(|_| label == Label::Duplicate);
        Self { label, note: note.unwrap_or(old.note), duplicate_of, ..old }.write(folder)
    }

    /// For two findings that become one. Their labels are the same, or one is new.
    pub(crate) fn joined_by(&self, other: &Self) -> Self {
        let mut joint = self.clone();
        if joint.label == Label::New {
            joint.label = other.label;
        }
        joint.add_note(&other.note);
        joint.duplicate_of = joint.duplicate_of.or(other.duplicate_of);
        joint.apart_from.extend(other.apart_from.iter().filter(|id| !self.apart_from.contains(id)));
        joint
    }

    pub(crate) fn add_note(&mut self, note: &str) {
        if !format!("; {}; ", self.note).contains(&format!("; {note}; ")) && !note.is_empty() {
            self.note = if self.note.is_empty() { note.to_owned() } else { format!("{}; {note}", self.note) };
        }
    }

    /// For what is split off finding `id`, whose own this is. It stays apart from all that that finding does.
    pub(crate) fn for_a_part_of(&self, id: u64) -> Self {
        Self { apart_from: [&self.apart_from[..], &[id]].concat(), ..Self::default() }
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let text = toml::to_string(&Self { format: FORMAT, ..self.clone() });
        files::write(&folder.join(TRIAGE), text.context("cannot store the note")?.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_people_type_it_keeps_its_label_and_its_note() {
        let folder = tempfile::tempdir().unwrap();
        for (typed, label, note) in [
            (&b"label = \"Reported\"\r\nnote = 'x'"[..], Label::Reported, "x"),
            (b"note = 'look again'", Label::New, "look again"),
            (b"label = 'ignored'\nnote = 'd\xe9j\xe0 vu'", Label::Ignored, "déjà vu"),
            (b"\xef\xbb\xbflabel = ' confirmed'", Label::Confirmed, ""),
            (b"label = 'fixed'\nnote = 'in 7.1'", Label::New, "fixed: in 7.1"),
            (b"label = reported\n", Label::New, "label = reported"),
        ] {
            std::fs::write(folder.path().join(TRIAGE), typed).unwrap();
            assert_eq!(
                Triage::read(folder.path()).unwrap(),
                Triage { format: FORMAT, label, note: note.into(), ..Triage::default() }
            );
            Triage::change(folder.path(), Label::Duplicate, None).unwrap();
            assert_eq!(Triage::read(folder.path()).unwrap().note, note);
        }
    }
}
