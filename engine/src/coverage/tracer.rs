//! Records the blocks that execs reach, and remembers which have been seen.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;

use super::breakpoints::Breakpoints;
use super::edge_map::EdgeMap;
use super::map::{Block, BlockMap};
use crate::process::Context;

pub struct Tracer {
    /// Block numbers mean the same wherever this is the same.
    pub digest: String,
    method: Method,
    /// By block.
    is_seen: Mutex<Vec<bool>>,
    seen_count: AtomicU64,
}

enum Method {
    Breakpoints {
        map: Arc<BlockMap>,
        on_unseen: Breakpoints,
        /// Made when it is first needed.
        on_all: OnceLock<Breakpoints>,
    },
    EdgeMap(EdgeMap),
}

/// Which of the blocks that an exec reaches are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// This costs next to nothing.
    Unseen,
    /// This about doubles the time of an exec.
    All,
}

impl Tracer {
    pub fn with_breakpoints(map: BlockMap) -> Result<Self> {
        let (digest, size, map) = (map.digest.clone(), map.len(), Arc::new(map));
        let on_unseen = Breakpoints::on_every_block(map.clone())?;
        Ok(Self::new(digest, size, Method::Breakpoints { map, on_unseen, on_all: OnceLock::new() }))
    }

    /// For a build by AFL++'s compilers, of which `digest` is one. `output_of` runs it once.
    pub fn with_edge_map(
        digest: String,
        context: &Context,
        output_of: impl FnOnce(&Context) -> Result<String>,
    ) -> Result<Self> {
        let edges = EdgeMap::of(context, output_of)?;
        Ok(Self::new(digest, edges.size, Method::EdgeMap(edges)))
    }

    fn new(digest: String, size: usize, method: Method) -> Self {
        Self { digest, method, is_seen: vec![false; size].into(), seen_count: 0.into() }
    }

    fn lock_seen(&self) -> MutexGuard<'_, Vec<bool>> {
        self.is_seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` for AFL++'s edges, which cannot be traced back to functions.
    pub fn map(&self) -> Option<&BlockMap> {
        match &self.method {
            Method::Breakpoints { map, .. } => Some(map),
            Method::EdgeMap(_) => None,
        }
    }

    pub fn total(&self) -> u64 {
        match &self.method {
            Method::Breakpoints { map, .. } => map.len() as u64,
            Method::EdgeMap(edges) => edges.size as u64,
        }
    }

    pub fn seen_count(&self) -> u64 {
        self.seen_count.load(Ordering::Relaxed)
    }

    pub fn seen(&self) -> Vec<Block> {
        let is_seen = self.lock_seen();
        (0..).zip(is_seen.iter()).filter(|(_, is_seen)| **is_seen).map(|(block, _)| block).collect()
    }

    pub fn lacks_any(&self, blocks: &[Block]) -> bool {
        let is_seen = self.lock_seen();
        blocks.iter().any(|block| is_seen.get(*block as usize) == Some(&false))
    }

    /// Also returns the blocks that the execs in `work` have reached, in their order. They do not yet count as seen.
    pub fn record<T>(
        &self,
        extent: Extent,
        context: &Context,
        work: impl FnOnce(&Context) -> Result<T>,
    ) -> Result<(T, Vec<Block>)> {
        let (outcome, mut blocks) = match (&self.method, extent) {
            (Method::EdgeMap(edges), _) => edges.record(context, work)?,
            (Method::Breakpoints { on_unseen, .. }, Extent::Unseen) => on_unseen.record(context, work)?,
            (Method::Breakpoints { map, on_all, .. }, Extent::All) => {
                if on_all.get().is_none() {
                    let _ = on_all.set(Breakpoints::on_every_block(map.clone())?);
                }
                on_all.wait().record(context, work)?
            }
        };
        if extent == Extent::Unseen {
            let is_seen = self.lock_seen();
            blocks.retain(|block| !is_seen[*block as usize]);
        }
        Ok((outcome, blocks))
    }

    /// Counts these as seen, and returns those that were not. A number that is no block's is passed over.
    pub fn see(&self, blocks: &[Block]) -> Result<Vec<Block>> {
        let mut is_seen = self.lock_seen();
        let is_new = |block: &Block| is_seen.get_mut(*block as usize).is_some_and(|it| !std::mem::replace(it, true));
        let new: Vec<Block> = blocks.iter().copied().filter(is_new).collect();
        drop(is_seen);
        self.seen_count.fetch_add(new.len() as u64, Ordering::Relaxed);
        if let Method::Breakpoints { on_unseen, .. } = &self.method {
            new.iter().try_for_each(|block| on_unseen.remove(*block))?;
        }
        Ok(new)
    }
}
