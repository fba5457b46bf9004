//! What the user does outside a campaign: look at seeds, and check, shrink, merge and report findings.

mod certify;
mod check;
mod cover;
mod coverage;
mod doctor;
mod export;
mod generate;
mod get;
mod import;
mod merge;
mod minimize;
mod report;
mod seeds;
mod site;
mod submit;

use std::path::Path;

use anyhow::{Context, Result};

pub use certify::{Certified, Certify, Definedness};
pub use check::{Check, Checked, Outcome};
pub use cover::cover;
pub use coverage::{BuildCoverage, FunctionCoverage};
pub use doctor::{Diagnosis, diagnose};
pub use export::RegressionTest;
pub use generate::Generate;
pub use get::{Installed, Releases, Transfer, get};
pub use merge::{Merge, Merged};
pub use minimize::{Minimize, Minimized};
pub use report::report;
pub use seeds::{SeedReport, inspect_seeds};
pub use site::{Site, WrittenSite};
pub use submit::Submission;

use crate::c::source;

/// Pads `initial` in place so that the lines it shares with `transformed` have the same numbers.
pub fn equalize(initial: &Path, transformed: &Path) -> Result<()> {
    let read = |path: &Path| {
        source::read_at_most(path, source::SIZE_LIMIT).with_context(|| format!("cannot read {}", path.display()))
    };
    let before = read(initial)?;
    let after = crate::trial::padded(&before, &read(transformed)?);
    let after =
        after.with_context(|| format!("cannot equalize {} and {}", initial.display(), transformed.display()))?;
    if after != before {
        let permissions = initial.metadata()?.permissions();
        crate::store::write_file(&initial.canonicalize()?, &after)?;
        std::fs::set_permissions(initial, permissions)?;
    }
    Ok(())
}
