//! Reads a `finding.toml` of either format, and works out what format 1 did not store.
//!
//! That is the whole migration. No file is rewritten for it, so there is no step that a kill could cut off.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer};

use super::record::{Origin, Record, Stage};
use crate::analyzer::BuildId;
use crate::cause::Fingerprint;
use crate::interrogate::Claim;
use crate::question::Transformation;
use crate::trial::{Facts, Kind};

#[derive(Deserialize)]
struct AnyFormat {
    format: u32,
    kind: Kind,
    analyzer: String,
    version: String,
    signature: String,
    lines: usize,
    reduced: bool,
    claim: Option<Claim>,
    stage: Option<Stage>,
    build: Option<BuildId>,
    transformation: Transformation,
    adapter: String,
    program: PathBuf,
    options: Vec<Vec<String>>,
    bound: u32,
    side_branches: bool,
    #[serde(default)]
    kept: bool,
    arrival: Option<String>,
    evidence: Facts,
    cause: Option<Fingerprint>,
    origin: Origin,
}

impl AnyFormat {
    fn implied_claim(&self) -> Claim {
        let Facts { crash, fault, closed, target, .. } = &self.evidence;
        match (self.kind, crash) {
            (Kind::Soundness, _) if target.is_some() => Claim::MissedTarget,
            (Kind::Soundness, _) => fault.map_or(Claim::WrongProof, Claim::MissedFault),
            (_, Some(description)) => Claim::Crash(description.clone()),
            _ if target.is_some() => Claim::FalseTarget,
            _ if *closed => Claim::FalseAlarm,
            _ => Claim::Contradiction(self.transformation),
        }
    }

    /// A script may set `reduced = false` to have a finding reduced again.
    fn stage(&self) -> Stage {
        match &self.stage {
            Some(doubted @ Stage::Doubted(_)) => doubted.clone(),
            _ if self.reduced => Stage::Reduced,
            None | Some(Stage::Reduced) => Stage::Confirmed,
            Some(stage) => stage.clone(),
        }
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let stored = AnyFormat::deserialize(from)?;
        Ok(Self {
            claim: stored.claim.clone().unwrap_or_else(|| stored.implied_claim()),
            stage: stored.stage(),
            format: stored.format,
            kind: stored.kind,
            analyzer: stored.analyzer,
            version: stored.version,
            signature: stored.signature,
            lines: stored.lines,
            reduced: stored.reduced,
            build: stored.build,
            transformation: stored.transformation,
            adapter: stored.adapter,
            program: stored.program,
            options: stored.options,
            bound: stored.bound,
            side_branches: stored.side_branches,
            kept: stored.kept,
            arrival: stored.arrival,
            evidence: stored.evidence,
            cause: stored.cause,
            origin: stored.origin,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::property::Property;

    #[test]
    fn each_claim_of_format_1_is_recognised_and_then_stored() {
        for (kind, evidence, claim) in [
            ("soundness", "", Claim::WrongProof),
            ("soundness", "fault = 'leak'", Claim::MissedFault(Property::Leak)),
            ("soundness", "target = '1|1'", Claim::MissedTarget),
            ("precision", "target = '1|1'", Claim::FalseTarget),
            ("crash", "target = '1|1'\ncrash = 'oops'", Claim::Crash("oops".into())),
            ("precision", "closed = true", Claim::FalseAlarm),
            ("imprecision", "", Claim::Contradiction(Transformation::Weaken)),
        ] {
            let old = format!(
                "format = 1\nkind = '{kind}'\nanalyzer = 'a'\nversion = '1'\nsignature = 's'\nlines = 3\nreduced = true\n\
                 transformation = 'weaken'\nadapter = 'a'\nprogram = '/a'\noptions = []\nbound = 8\nside_branches = false\n\
                 [evidence]\ninputs = []\nconfirmed_under = []\n{evidence}\n\
                 [origin]\ncampaign = 'a'\nseed = 'a.c'\nrandom_seed = '1'\niteration = 1\nfound_at = ''"
            );
            let record: Record = toml::from_str(&old).unwrap();
            assert_eq!((&record.claim, &record.stage), (&claim, &Stage::Reduced));
            let new = toml::to_string(&record).unwrap();
            assert!(new.contains("claim") && toml::from_str::<Record>(&new).unwrap() == record, "{new}");
        }
    }
}
