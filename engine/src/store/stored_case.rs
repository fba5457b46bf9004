//! Reads a stored example back, to put it to the test again.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::bundle::{INITIAL, RECORD, transformed_name};
use super::record::Record;
use super::{files, journal};
use crate::analyzer::{DIAGRAM_FILE, Setting};
use crate::diagram::{Diagram, Problem};
use crate::interrogate::Claim;
use crate::native::pin;
use crate::question::Transformation;
use crate::trial::{Case, DiagramCase, ProgramCase, neutral};

/// What a folder holds, whoever wrote it.
pub struct StoredCase {
    pub case: Case,
    /// `None` in a folder from the original tool, or one made by hand.
    pub record: Option<Record>,
}

impl StoredCase {
    pub fn read(folder: &Path) -> Result<Self> {
        journal::complete(folder)?;
        let record: Option<Record> = files::read_versioned(&folder.join(RECORD))?;
        if let Some((record, target)) =
            record.as_ref().and_then(|record| Some((record, record.evidence.target.as_ref()?)))
        {
            let diagram = Diagram::read(&folder.join(DIAGRAM_FILE))?;
            let problem = Problem { target: diagram.target(target)?, diagram };
            let case = DiagramCase { claim: record.claim.clone(), problem, setting: record.setting() };
            return Ok(Self { case: Case::Diagram(case), record: Some(record.clone()) });
        }
        let present = Transformation::ALL
            .into_iter()
            .filter(|&transformation| folder.join(transformed_name(transformation)).is_file());
        let transformation = match (&record, &present.collect::<Vec<_>>()[..]) {
            (Some(record), _) => record.transformation,
            (None, [only]) => *only,
            _ => bail!("{} must hold one of strengthen.c, weaken.c and weaken-invariant.c", folder.display()),
        };
        let [initial, transformed] = [INITIAL.to_owned(), transformed_name(transformation)].map(|name| {
            files::read(&folder.join(&name))?.with_context(|| format!("{} holds no {name}", folder.display()))
        });
        let pair = neutral::read(&initial?, &transformed?)
            .with_context(|| format!("cannot use the files in {}", folder.display()))?;
        if let Some(line) = pair.defies(transformation) {
            let name = transformed_name(transformation);
            bail!("in {}, the change near line {} is not one that {name} may make", folder.display(), line + 1);
        }
        let case = ProgramCase {
            claim: record.as_ref().map_or(Claim::Contradiction(transformation), |record| record.claim.clone()),
            pair: if record.as_ref().is_some_and(|record| record.claim.is_about_one_execution()) {
                pin::opened_pair(&pair)
            } else {
                pair
            },
            inputs: record.as_ref().map_or(Vec::new(), |record| record.evidence.inputs.clone()),
            setting: record.as_ref().map_or(Setting::fixed(Vec::new()), Record::setting),
            isolated: record.as_ref().is_none_or(|record| record.side_branches),
        };
        Ok(Self { case: Case::Program(case), record })
    }
}
