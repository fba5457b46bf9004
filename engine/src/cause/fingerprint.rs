//! What is known of an example's cause, and the keys by which examples of one cause find each other.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::frames::are_named;
use super::suspects::{ARITHMETIC, is_rare, kind_of_data, suspects};
use crate::analyzer::{Analyzer, is_a_bare_signal};
use crate::c::syntax::{Node, Tree};
use crate::c::{Trigger, Triggers};
use crate::interrogate::Claim;
use crate::property::{Property, traits};
use crate::question::Rewrite;
use crate::trial::draft::{self, Draft};
use crate::trial::triggers::Scanner;
use crate::trial::view::{View, parts_of_question};
use crate::trial::{Case, DiagramCase};

/// The table `[cause]` of `finding.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// What the analyzer gets wrong.
    pub title: String,
    pub symptom: Symptom,
    /// All that reduction could not take away.
    pub needs: Triggers,
    /// Those of them that are taken to hold the fault, rather than to carry a value to it.
    pub suspects: Triggers,
    /// The options that it needs, without those that only expose a bug.
    pub options: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mending_options: Vec<String>,
    /// The newer installed releases that did not have it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mending_releases: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<String>,
    /// For a wrong value: the crash that it turns into when an input is bounded.
    pub nearby_crash: Option<CrashSite>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrashSite {
    pub message: String,
    pub frames: Vec<String>,
}

/// How a bug shows, as far as that tells causes apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    /// A wrong proof or a false alarm. One wrong belief gives either, depending on the question.
    WrongValue,
    Crash(String),
    MissedFault(Property),
    FalseCheck(Property),
    /// A proof is lost to this way of writing the same assertion.
    Rewrite(Rewrite),
    WeakerAssertion,
    /// A proof comes or goes with another assertion or an assumption.
    OtherQuestion,
    /// A verdict turns with options that must not matter.
    OtherOptions,
    LostProof,
    Slowdown,
    /// A wrong answer for a diagram with this feature.
    Target {
        is_reachable: bool,
        feature: String,
    },
}

/// Examples that have one in common are taken for one cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(String);

impl Key {
    pub fn of(parts: impl std::fmt::Debug) -> Self {
        Self(format!("{parts:?}"))
    }

    /// The same key, for examples of which `scope` holds.
    pub fn within(&self, scope: impl std::fmt::Debug) -> Self {
        Self(format!("{scope:?} {}", self.0))
    }
}

impl Fingerprint {
    /// What the case itself tells. It has no title yet, and nothing that takes another run.
    pub fn of(case: &Case, analyzer: &Analyzer) -> Result<Self> {
        let (symptom, needs, suspects) = match case {
            Case::Program(program) => {
                let text = Draft::of(program).text;
                let tree = Tree::parse(&text)?;
                let view = View::new(&text, &tree);
                let scanner = Scanner::new(&view);
                let (symptom, needs) = (symptom_of(&program.claim, &view), scanner.all());
                let suspects = suspects(&symptom, &needs, &view, &scanner);
                (symptom, needs, suspects)
            }
            Case::Diagram(diagram) => (symptom_of_diagram(diagram), Triggers::new(), Triggers::new()),
        };
        let exposes = |option: &[String]| match symptom {
            // An analysis may be needed only to have the proof that is then lost.
            Symptom::Rewrite(_) => analyzer.only_exposes(option) || analyzer.picks_an_analysis(option),
            // How far the analyzer gets is just what is in question.
            Symptom::OtherQuestion | Symptom::OtherOptions => false,
            // It is not reduced, so nothing tells which of them it needs.
            Symptom::Slowdown => true,
            _ => analyzer.only_exposes(option),
        };
        let options = case.setting().options.iter().filter(|option| !exposes(option));
        let options = Vec::from_iter(BTreeSet::from_iter(options.map(shell_words::join)));
        Ok(Self {
            title: String::new(),
            symptom,
            needs,
            suspects,
            options,
            mending_options: Vec::new(),
            mending_releases: Vec::new(),
            frames: Vec::new(),
            nearby_crash: None,
        })
    }

    pub fn keys(&self) -> Vec<Key> {
        let Self { symptom, suspects, options, frames, .. } = self;
        // What mends only one of two examples shows that they have two causes.
        let mending = (&self.mending_options, &self.mending_releases);
        let mut keys = vec![Key::of((symptom, suspects, options, mending))];
        match symptom {
            Symptom::Crash(message) => {
                keys.extend(self.key_of_crash(message, frames));
                // One fault can print two messages.
                keys.extend(are_named(frames).then(|| Key::of(frames)));
            }
            Symptom::WrongValue => {
                // Where an operator is at fault, a conversion may only give its operand a range.
                if let [Trigger::IntegerConversion, operator] = Vec::from_iter(suspects)[..]
                    && ARITHMETIC.contains(operator)
                {
                    keys.push(Key::of((symptom, Triggers::from([operator.clone()]), options, mending)));
                }
                if Vec::from_iter(suspects) == [&Trigger::Widening] {
                    keys.push(Key::of((symptom, Triggers::from([Trigger::IntegerConversion]), options, mending)));
                }
                // With a rarer suspect, the option may only take away what exposes a bug of that one's.
                if !suspects.iter().any(is_rare) {
                    keys.extend(self.mending_options.iter().map(|switch| Key::of((switch, options))));
                }
                keys.extend(
                    self.nearby_crash.iter().filter_map(|crash| self.key_of_crash(&crash.message, &crash.frames)),
                );
            }
            _ => {}
        }
        keys
    }

    /// Two faults can end in one general check, so a crash must also be about the same kind of data.
    fn key_of_crash(&self, message: &str, frames: &[String]) -> Option<Key> {
        // An address tells apart even two calls from one function, and changes with each build.
        let telling_frames = if are_named(frames) || is_a_bare_signal(message) { frames } else { &[] };
        let conversion = self.needs.get(&Trigger::IntegerConversion).cloned();
        let data = self.needs.iter().filter_map(kind_of_data).min().or(conversion);
        (!telling_frames.is_empty() || !is_a_bare_signal(message)).then(|| Key::of((message, telling_frames, data)))
    }

    /// Findings that have one of these in common may have one cause, but that is too little to put them together.
    pub fn hints(&self) -> Vec<Key> {
        let Self { symptom, suspects, options, .. } = self;
        let mut hints = vec![Key::of((symptom, suspects))];
        match symptom {
            Symptom::Crash(message) if !is_a_bare_signal(message) => hints.push(Key::of(message)),
            _ => {}
        }
        if matches!(symptom, Symptom::Crash(_) | Symptom::WrongValue) {
            hints.extend(suspects.iter().filter(|it| it.is_telling()).map(|suspect| Key::of((suspect, options))));
        }
        hints
    }

    /// The one to name it by.
    pub(super) fn first_suspect(&self) -> Option<&Trigger> {
        let is_of_a_check = matches!(self.symptom, Symptom::MissedFault(_) | Symptom::FalseCheck(_));
        self.suspects.first().or(self.needs.first().filter(|_| !is_of_a_check))
    }

    /// A few words that are the same for most hits of the bug.
    pub fn signature(&self, case: &Case) -> String {
        let construct = self.first_suspect().map_or("plain comparisons".into(), Trigger::in_words);
        let words = match &self.symptom {
            Symptom::Crash(message) => return message.clone(),
            Symptom::Rewrite(rewrite) => return format!("the same assertion {}", rewrite.in_words()),
            Symptom::WrongValue if *case.claim() == Claim::FalseAlarm => format!("a false alarm, {construct}"),
            Symptom::WrongValue => construct,
            Symptom::MissedFault(fault) => traits(*fault).words.into(),
            Symptom::FalseCheck(fault) => format!("a false alarm of {}, {construct}", traits(*fault).words),
            Symptom::WeakerAssertion => format!("a weaker assertion, {construct}"),
            Symptom::OtherQuestion => format!("another question, {construct}"),
            Symptom::OtherOptions => format!("other options, {construct}"),
            Symptom::LostProof => format!("a lost proof, {construct}"),
            Symptom::Slowdown => return "a slowdown".into(),
            Symptom::Target { feature, .. } => feature.clone(),
        };
        match case.setting().options.first() {
            Some(option) => format!("{words}, with {}", shell_words::join(option)),
            None => words,
        }
    }
}

/// The old and the new condition of an assertion that changes.
fn changed_assertion<'a>(view: &View<'a>) -> Option<[Node<'a>; 2]> {
    let mut assertions =
        view.nodes.iter().filter_map(|node| parts_of_question(*node)).filter(|it| draft::is_assertion(it.0));
    assertions.next().filter(|_| assertions.next().is_none())?.1.try_into().ok()
}

fn symptom_of(claim: &Claim, view: &View) -> Symptom {
    match (claim, changed_assertion(view)) {
        (Claim::Crash(message), _) => Symptom::Crash(message.clone()),
        (Claim::MissedFault(fault), _) => Symptom::MissedFault(*fault),
        (Claim::FalseCheck(fault), _) => Symptom::FalseCheck(*fault),
        (Claim::Contradiction(_), Some([old, new])) => {
            Rewrite::between(old.text(), new.text()).map_or(Symptom::WeakerAssertion, |it| Symptom::Rewrite(it.0))
        }
        (Claim::Contradiction(_), None) => Symptom::OtherQuestion,
        (Claim::LostProof, _) => Symptom::LostProof,
        (Claim::Slowdown, _) => Symptom::Slowdown,
        (Claim::Disagreement, _) => Symptom::OtherOptions,
        _ => Symptom::WrongValue,
    }
}

fn symptom_of_diagram(case: &DiagramCase) -> Symptom {
    if let Claim::Crash(message) = &case.claim {
        return Symptom::Crash(message.clone());
    }
    let feature = match (case.problem.features().first(), case.problem.solve()) {
        (Some(feature), _) => feature.in_words(),
        (None, Ok(Some(schedule))) if schedule.threads > 1 => "plain transitions of several threads",
        (None, _) => "plain transitions",
    };
    Symptom::Target { is_reachable: case.claim == Claim::MissedTarget, feature: feature.into() }
}
