//! The programs, each with its options, that reach the blocks which a campaign has seen.
//!
//! Each block belongs to the smallest program that is known to reach it. A program that is left with none is dropped.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use bstr::BString;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::campaign::random::digest;
use crate::coverage::Block;
use crate::store::Prospect;

pub const MOST_PROGRAMS: usize = 1000;
pub const LONGEST_PROGRAM: usize = 6 << 10;

#[derive(Debug)]
pub struct Program {
    /// A digest of the rest.
    pub key: u64,
    pub text: BString,
    /// Only such as a campaign draws.
    pub options: Vec<Vec<String>>,
}

#[derive(Clone)]
pub struct Entry {
    pub program: Arc<Program>,
    /// The task in whose folder it is, if that is another.
    pub lender: Option<String>,
    /// How many blocks it was the first to reach.
    pub discoveries: u32,
    pub prospect: Prospect,
    owned_blocks: u32,
    mutants: u32,
    fruitful_mutants: u32,
}

#[derive(Default)]
pub struct Corpus {
    entries: BTreeMap<u64, Entry>,
    /// The key of each block's program.
    owners: HashMap<Block, u64>,
}

impl Program {
    pub fn new(text: BString, options: Vec<Vec<String>>) -> Self {
        let words = options.concat().join("\0");
        Self { key: digest(&[digest(&[], words.as_bytes())], &text), text, options }
    }
}

impl Entry {
    pub fn new(program: Arc<Program>, discoveries: u32, prospect: Prospect) -> Self {
        Self { program, lender: None, discoveries, prospect, owned_blocks: 0, mutants: 0, fruitful_mutants: 0 }
    }

    /// What is new has had few mutants, and its mutants are the likeliest to get further.
    fn fertility(&self) -> f64 {
        let size = self.program.text.len() as f64 / LONGEST_PROGRAM as f64;
        (1.0 + 4.0 * f64::from(self.fruitful_mutants)) / (2.0 + f64::from(self.mutants)).powf(1.5) / (0.2 + size)
    }
}

impl Corpus {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, key: u64) -> Option<&Entry> {
        self.entries.get(&key)
    }

    /// `blocks` are some that the program reaches. Returns whether it is in the corpus now.
    pub fn offer(&mut self, entry: Entry, blocks: &[Block]) -> bool {
        let (key, size, discoveries) = (entry.program.key, entry.program.text.len(), entry.discoveries);
        if size > LONGEST_PROGRAM {
            return false;
        }
        self.entries
            .entry(key)
            .and_modify(|known| known.discoveries += discoveries)
            .or_insert(Entry { owned_blocks: 0, ..entry });
        let mut taken = 0;
        for &block in blocks {
            let owner = self.owners.get(&block).and_then(|owner| self.entries.get_mut(owner));
            match owner {
                Some(owner) if owner.program.text.len() <= size => continue,
                Some(owner) => owner.owned_blocks -= 1,
                None => {}
            }
            self.owners.insert(block, key);
            taken += 1;
        }
        self.entries.entry(key).and_modify(|entry| entry.owned_blocks += taken);
        self.entries.retain(|_, entry| entry.owned_blocks > 0);
        if self.entries.len() > MOST_PROGRAMS {
            self.drop_the_least(key);
        }
        self.entries.contains_key(&key)
    }

    fn drop_the_least(&mut self, spared: u64) {
        let others = self.entries.values().filter(|entry| entry.program.key != spared);
        let least = others.min_by_key(|entry| (entry.owned_blocks, std::cmp::Reverse(entry.mutants)));
        if let Some(key) = least.map(|entry| entry.program.key) {
            self.entries.remove(&key);
            self.owners.retain(|_, owner| *owner != key);
        }
    }

    /// Each entry with its blocks.
    pub fn listed(&self) -> Vec<(&Entry, Vec<Block>)> {
        let mut owned: HashMap<u64, Vec<Block>> = HashMap::new();
        self.owners.iter().for_each(|(block, owner)| owned.entry(*owner).or_default().push(*block));
        owned.values_mut().for_each(|blocks| blocks.sort_unstable());
        self.entries.iter().map(|(key, entry)| (entry, owned.remove(key).unwrap_or_default())).collect()
    }

    pub fn draw_parent(&mut self, rng: &mut impl Rng) -> Option<Arc<Program>> {
        let key =
            Vec::from_iter(self.entries.values()).choose_weighted(rng, |entry| entry.fertility()).ok()?.program.key;
        let entry = self.entries.get_mut(&key)?;
        entry.mutants += 1;
        Some(entry.program.clone())
    }

    pub fn draw_any(&self, rng: &mut impl Rng) -> Option<Arc<Program>> {
        Vec::from_iter(self.entries.values()).choose(rng).map(|entry| entry.program.clone())
    }

    pub fn note_fruitful_mutant(&mut self, parent: u64) {
        self.entries.entry(parent).and_modify(|entry| entry.fruitful_mutants += 1);
    }

    pub fn has_unvisited(&self) -> bool {
        self.entries.values().any(|entry| entry.prospect == Prospect::Unvisited)
    }

    /// The one that has discovered most.
    pub fn take_unvisited(&mut self) -> Option<Arc<Program>> {
        let unvisited = self.entries.values_mut().filter(|entry| entry.prospect == Prospect::Unvisited);
        let entry = unvisited.max_by_key(|entry| entry.discoveries)?;
        entry.prospect = Prospect::Visited;
        Some(entry.program.clone())
    }
}
