//! Puts a stored example through the first step again, perhaps with another build.

use anyhow::Result;

use super::confirm::confirm;
use crate::native::Rigor;
use crate::report::Presence;
use crate::trial::{
    Bench, Case, Caveats, Certainty, Certificate, Dismissal, Facts, Reason, Repetitions, StoredCertificate, oracle_of,
};

/// With `is_listed_for_good`, the interpreter's answer is only a remark, as it is in the finding's report.
pub fn recheck(case: &Case, is_listed_for_good: bool, bench: &Bench) -> Result<Presence> {
    let evidence = match confirm(case, bench, Rigor::Full, Some(Repetitions::ForAnExample))? {
        Ok(confirmed) => confirmed.evidence,
        Err(dismissal) => return without_the_bug(&dismissal, case, bench),
    };
    let words = oracle_of(case.claim()).sentences(&Facts::of(case, &evidence)).in_brief;
    let Caveats { doubts, certificate, .. } = &evidence.caveats;
    let doubt = doubts.first().map(|doubt| (*doubt).to_owned());
    Ok(match (doubt, certificate.as_ref().map(Certificate::stored)) {
        // A contradiction is there whatever the program does, but a doubtful run disproves nothing.
        (Some(doubt), None) => Presence::Present(format!("{words} But {doubt}.")),
        (Some(doubt), Some(_)) => Presence::Unknown(format!("{words} But {doubt}.")),
        (None, Some(StoredCertificate { status: Certainty::Refused, answer, .. })) if !is_listed_for_good => {
            Presence::Unknown(format!("{words} But reproduce.c is {answer}."))
        }
        // The native runs still show it, and one who checks a build asks only whether that has changed.
        (None, Some(StoredCertificate { status: Certainty::Refused | Certainty::Unsupported, answer, .. })) => {
            Presence::Present(format!("{words} But reproduce.c is {answer}."))
        }
        (None, _) => Presence::Present(words),
    })
}

/// A bug is gone only if it is gone each time.
fn without_the_bug(dismissal: &Dismissal, case: &Case, bench: &Bench) -> Result<Presence> {
    match dismissal.reason {
        Reason::OracleHolds => {}
        // It may be another bug, which hides this one, or the same in other words.
        Reason::OtherCrash => return Ok(Presence::Unknown(format!("{dismissal}, which is not this finding's fault"))),
        _ => return Ok(Presence::Unknown(dismissal.to_string())),
    }
    for _ in 0..Repetitions::ForAnExample.count() {
        match confirm(case, bench, Rigor::Full, None)? {
            Err(again) if again.reason == Reason::OracleHolds => {}
            Err(again) if again.reason != Reason::OtherCrash => return Ok(Presence::Unknown(again.to_string())),
            _ => return Ok(Presence::Unknown(Dismissal::erratic().to_string())),
        }
    }
    Ok(Presence::Absent(dismissal.to_string()))
}
