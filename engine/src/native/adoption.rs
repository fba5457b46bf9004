//! Has the compiler and the linker tell what a seed lacks, so that it can be rewritten into an ordinary program.

use anyhow::Result;
use bstr::BString;
use rand::Rng;

use super::subject::{DOES_NOT_LINK, Subject};
use super::survey;
use super::toolchain::Toolchain;
use crate::c::declarations::Declarations;
use crate::process::Context;
use crate::seed::{Adoption, Style};

/// A compiler stops after some errors, and one error may hide the next.
const MOST_PRUNINGS: usize = 4;

impl Subject {
    /// As [`Self::prepare`], for a text as a user brings it. `style` is what the place of its file tells.
    pub fn of_seed(
        text: BString,
        style: Option<Style>,
        toolchain: &Toolchain,
        rng: &mut impl Rng,
        context: &Context,
    ) -> Result<Result<Self, String>> {
        let adoption = match Adoption::begin(&text, style) {
            Ok(adoption) => adoption,
            Err(reason) => return Ok(Err(reason)),
        };
        let mut as_it_is = None;
        if !adoption.is_called_for() {
            let subject = Self::prepare(text.clone(), toolchain, rng, context)?;
            let obstacle = subject.as_ref().ok().and_then(|subject| subject.observation.as_ref().err());
            if !obstacle.is_some_and(|obstacle| obstacle.starts_with(DOES_NOT_LINK)) {
                return Ok(subject);
            }
            as_it_is = Some(subject);
        }
        match (rewrite(adoption, toolchain, context)?, as_it_is) {
            (Ok(Some(ordinary)), _) => Self::prepare(ordinary, toolchain, rng, context),
            (_, Some(subject)) => Ok(subject),
            (Ok(None), None) => Self::prepare(text, toolchain, rng, context),
            (Err(reason), None) => Ok(Err(reason)),
        }
    }
}

/// `None` if there is nothing to rewrite.
fn rewrite(
    mut adoption: Adoption,
    toolchain: &Toolchain,
    context: &Context,
) -> Result<Result<Option<BString>, String>> {
    let prunings = if adoption.may_leave_out() { MOST_PRUNINGS } else { 0 };
    for _ in 0..prunings {
        let refused = toolchain.refused_lines(&survey::closed(&adoption.draft(None)), context)?;
        if !adoption.leave_out(&refused, |function| survey::unfaithful(function).is_some()) {
            break;
        }
    }
    let draft = adoption.draft(None);
    let Some(expanded) = toolchain.preprocess(&draft, context)? else {
        let refusal = toolchain.compilers[0].accepts(&draft, context)?.err().unwrap_or_default();
        return Ok(Err(format!("does not compile: {refusal}")));
    };
    let declarations = match Declarations::of(&expanded).and_then(|it| adoption.supply(&it).map(|()| it)) {
        Ok(declarations) => declarations,
        Err(error) => return Ok(Err(format!("{error:#}"))),
    };
    match toolchain.missing_symbols(&survey::closed(&adoption.draft(Some(&declarations))), context)? {
        Ok(missing) => adoption.define(&missing, &declarations),
        Err(refusal) => return Ok(Err(format!("does not compile: {refusal}"))),
    }
    Ok(Ok(adoption.finish(&declarations)))
}
