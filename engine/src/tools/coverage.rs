//! What the campaigns of an output folder have reached of each build, and what they have not.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::Serialize;

use crate::coverage::{self, Block, BlockMap};
use crate::store::{Store, TracedCode};

/// The campaigns on one build, taken together.
#[derive(Serialize)]
#[non_exhaustive]
pub struct BuildCoverage {
    pub analyzer: String,
    pub version: String,
    pub campaigns: Vec<String>,
    pub blocks_seen: u64,
    pub blocks_total: u64,
    #[serde(skip)]
    code: TracedCode,
    #[serde(skip)]
    seen: BTreeSet<Block>,
}

/// Overloads and the instances of a template that have one name count as one function.
#[derive(Serialize)]
#[non_exhaustive]
pub struct FunctionCoverage {
    pub name: String,
    pub blocks_seen: u64,
    pub blocks_total: u64,
}

impl BuildCoverage {
    /// With `name`, only of the campaigns of that name or analyzer. The tasks of a job array go by their common name.
    pub fn all_in(store: &Store, name: Option<&str>) -> Result<Vec<Self>> {
        let mut builds: Vec<Self> = Vec::new();
        for status in store.statuses()? {
            let stem = status.task.and(status.name.rsplit_once('.')).map_or(&status.name[..], |(stem, _)| stem);
            if name.is_some_and(|name| ![&status.name, stem, &status.analyzer].contains(&name)) {
                continue;
            }
            let Some(stored) = store.coverage_of(&status.name)? else { continue };
            let known = builds.iter().position(|build| build.code.digest == stored.code.digest);
            let index = known.unwrap_or(builds.len());
            if known.is_none() {
                let (analyzer, version, blocks_total) = (stored.analyzer, stored.version, stored.code.blocks);
                let (campaigns, seen) = Default::default();
                builds.push(Self {
                    analyzer,
                    version,
                    campaigns,
                    blocks_seen: 0,
                    blocks_total,
                    code: stored.code,
                    seen,
                });
            }
            let build = &mut builds[index];
            build.campaigns.push(status.name);
            build.seen.extend(stored.seen.iter().filter(|block| u64::from(**block) < build.blocks_total));
            build.blocks_seen = build.seen.len() as u64;
        }
        Ok(builds)
    }

    /// Each one that has a name, those with the most unseen blocks first.
    pub fn functions(&self) -> Result<Vec<FunctionCoverage>> {
        let map = self.map()?;
        ensure!(map.has_names(), "its functions have no names, since the build is stripped");
        let mut counts: BTreeMap<String, (u64, u64)> = BTreeMap::new();
        for function in &map.functions {
            let Some(name) = function.name() else { continue };
            let (seen, total) = counts.entry(name).or_default();
            *seen += self.seen.range(function.blocks.clone()).count() as u64;
            *total += function.blocks.len() as u64;
        }
        let functions = counts.into_iter();
        let mut functions: Vec<_> = functions
            .map(|(name, (blocks_seen, blocks_total))| FunctionCoverage { name, blocks_seen, blocks_total })
            .collect();
        functions.sort_by_key(|function| Reverse(function.blocks_total - function.blocks_seen));
        Ok(functions)
    }

    /// The lines that were run and those that were not, as LCOV's tools read them.
    pub fn lcov(&self) -> Result<String> {
        coverage::lcov(&self.map()?, |block| self.seen.contains(&block))
    }

    fn map(&self) -> Result<BlockMap> {
        ensure!(!self.code.files.is_empty(), "the edges that AFL++ counts cannot be traced back to its code");
        let paths: Vec<PathBuf> = self.code.files.iter().map(PathBuf::from).collect();
        let wanted = self.code.functions.as_deref().map(Regex::new).transpose().context("coverage.json is damaged")?;
        let map = BlockMap::of(&paths, wanted.as_ref())?;
        ensure!(
            map.digest == self.code.digest,
            "{} has been rebuilt since, or has other symbols now",
            self.code.files.join(" or ")
        );
        Ok(map)
    }
}
