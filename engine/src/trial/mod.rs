//! Whether a case shows a bug. One judge decides that for new suspicions, reduction steps and `check`.

/// Returns from a function of `Result<Result<_, Dismissal>>` if the inner result is a dismissal.
macro_rules! require {
    ($judgement:expr) => {
        match $judgement {
            Ok(value) => value,
            Err(dismissal) => return Ok(Err(dismissal)),
        }
    };
}

mod baseline;
mod bench;
mod case;
mod certificate;
mod counterexample;
mod dismissal;
mod doubts;
pub mod draft;
mod equalize;
mod evidence;
mod facts;
mod judge;
mod kind;
pub mod neutral;
mod oracle;
mod oracles;
mod run;
mod spelling;
pub mod triggers;
pub mod typing;
pub mod view;

pub use baseline::{Comparison, Showing, Standing, blaming_the_baseline, setting_for_the_baseline};
pub use bench::Bench;
pub use case::{Case, DiagramCase, ProgramCase};
pub use certificate::{Certainty, Certificate, StoredCertificate};
pub use dismissal::{Dismissal, Reason};
pub use equalize::padded;
#[cfg(test)]
pub use evidence::Evidence;
pub use evidence::{Caveats, Confirmed, Judgement, Standard, TestOrder};
pub use facts::Facts;
pub use judge::{Repetitions, judge, judge_program, repeat};
pub use kind::Kind;
pub use oracle::Sentences;
pub use oracles::{SLOWDOWN, oracle_of, slow_from, wrong_proof_behind};
pub(crate) use require;

#[cfg(test)]
mod agreement;
#[cfg(test)]
mod tests;
