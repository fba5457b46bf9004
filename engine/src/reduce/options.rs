//! Proposes fewer and plainer options.

use super::effort::Aids;
use crate::interrogate::Claim;
use crate::trial::ProgramCase;
use crate::trial::draft::Draft;

/// Another analysis that proves the same falsehood does so in code of its own. A crash is held by its message instead.
fn is_held(option: &[String], claim: &Claim, aids: Aids) -> bool {
    !matches!(claim, Claim::Crash(_) | Claim::Contradiction(_)) && (aids.picks_an_analysis)(option)
}

/// The likeliest first.
pub fn plainer(draft: &Draft, claim: &Claim, aids: Aids) -> Vec<Draft> {
    let options = &draft.setting.options;
    let with_options = |options: Vec<Vec<String>>| {
        let mut candidate = draft.clone();
        candidate.setting.options = options;
        candidate
    };
    let keeping = |is_kept: &dyn Fn(usize) -> bool| {
        let kept = options.iter().enumerate().filter(|(index, option)| is_kept(*index) || is_held(option, claim, aids));
        with_options(kept.map(|(_, option)| option.clone()).collect())
    };
    let mut candidates: Vec<Draft> = (0..options.len().min(2)).map(|count| keeping(&|index| index < count)).collect();
    candidates.extend((0..options.len()).rev().map(|dropped| keeping(&|index| index != dropped)));
    let is_single =
        draft.case(claim).is_some_and(|case| case.assertion_count() <= 1 || matches!(claim, Claim::Crash(_)));
    candidates.extend((draft.isolated && is_single).then(|| Draft { isolated: false, ..draft.clone() }));
    // Of two choices that both show it, the adapter's earlier one stands for the bug.
    for (index, option) in options.iter().enumerate().filter(|(_, option)| !is_held(option, claim, aids)) {
        let choices = (aids.choices_before)(option).into_iter();
        candidates
            .extend(choices.map(|choice| with_options([&options[..index], &[choice], &options[index + 1..]].concat())));
    }
    candidates
}

/// The same case without options, if it has kept one that picks an analysis. The default one may have a like bug.
pub fn under_the_default_analysis(case: &ProgramCase, aids: Aids) -> Option<ProgramCase> {
    let mut plain = case.clone();
    plain.setting.options.clear();
    case.setting.options.iter().any(|option| is_held(option, &case.claim, aids)).then_some(plain)
}
