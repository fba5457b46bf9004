//! Ranks an analyzer's functions by how closely their blocks go with a wrong answer.

use std::collections::{BTreeMap, BTreeSet};

use super::map::Block;

const MOST_SUSPECTS: usize = 5;
/// Their code is much the same whatever goes wrong, and nobody would look for the fault there.
const CONTAINER_LIBRARIES: [&str; 3] = ["std::", "__gnu_cxx::", "llvm::"];
/// A mutant may be right although it runs the faulty code, so a block that none avoids still counts so much.
const WITHOUT_EVIDENCE: f64 = 0.1;

/// The blocks of some runs, each in their order.
#[derive(Default)]
pub struct Spectrum {
    /// The example's own run first, and then those of its mutants that show the bug.
    pub failing: Vec<Vec<Block>>,
    /// Mutants that ask the same, and get the right answer.
    pub passing: Vec<Vec<Block>>,
    /// Small programs that have nothing to do with the bug.
    pub ordinary: Vec<Vec<Block>>,
}

fn reaches(run: &[Block], block: Block) -> bool {
    run.binary_search(&block).is_ok()
}

fn share_that_reaches(runs: &[Vec<Block>], block: Block) -> f64 {
    runs.iter().filter(|run| reaches(run, block)).count() as f64 / runs.len().max(1) as f64
}

impl Spectrum {
    /// Their names, the likeliest first. A block is suspect if failing runs reach it, and passing and ordinary ones do not.
    pub fn suspects(&self, mut function_of: impl FnMut(Block) -> Option<String>) -> Vec<String> {
        let is_a_candidate =
            |name: &String| !name.contains("::~") && !CONTAINER_LIBRARIES.iter().any(|it| name.starts_with(it));
        let usual =
            self.failing.iter().take(1).flatten().filter(|block| share_that_reaches(&self.failing, **block) >= 0.5);
        let named: Vec<(Block, String)> =
            usual.filter_map(|&block| Some((block, function_of(block).filter(is_a_candidate)?))).collect();
        // A passing run that differs in few functions says more about each.
        let weight = |run: &Vec<Block>| {
            let avoided = named.iter().filter(|(block, _)| !reaches(run, *block)).map(|(_, name)| name);
            1.0 / (1.0 + avoided.collect::<BTreeSet<_>>().len() as f64).sqrt()
        };
        let weights: Vec<f64> = self.passing.iter().map(weight).collect();
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);

        let mut scores: BTreeMap<&String, f64> = BTreeMap::new();
        for (block, name) in &named {
            let avoiding = self.passing.iter().zip(&weights).filter(|(run, _)| !reaches(run, *block));
            let avoided = avoiding.map(|(_, weight)| weight).sum::<f64>() / total;
            let rarity = 1.0 - share_that_reaches(&self.ordinary, *block);
            let score =
                share_that_reaches(&self.failing, *block).powi(2) * (WITHOUT_EVIDENCE + avoided) * rarity.powi(4);
            // Squared, so that a few telling blocks outweigh the many of a large function.
            *scores.entry(name).or_default() += score * score;
        }
        let mut ranked: Vec<(&String, f64)> = scores.into_iter().filter(|(_, score)| *score > 0.0).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().take(MOST_SUSPECTS).map(|(name, _)| name.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_suspect_is_what_only_failing_runs_reach() {
        let names = ["parse", "print_proof", "faulty", "bystander", "std::sort", "by_chance"];
        let spectrum = Spectrum {
            failing: vec![vec![0, 1, 2, 3, 4, 5], vec![0, 1, 2, 3, 4], vec![0, 1, 2, 3, 4]],
            passing: vec![vec![0, 3], vec![0]],
            ordinary: vec![vec![0, 1], vec![0]],
        };
        let suspects = spectrum.suspects(|block| Some(names[block as usize].to_owned()));
        assert_eq!(suspects, ["faulty", "bystander", "print_proof"]);
    }
}
