//! Copies of an analyzer's code with a breakpoint on each block, which `breakpoints.c` puts in the code's place.
//!
//! All execs share one copy. So a breakpoint that is taken out of it costs no later exec anything.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context as _, Result, ensure};
use bstr::ByteSlice;

use super::map::{Block, BlockMap, Module};
use super::shared_file::SharedFile;
use crate::process::Context;

pub(super) const INT3: u8 = 0xcc;
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/breakpoints.so"));
const PAGE: u64 = 4096;
const OFFSET_BITS: u32 = 48;
/// An iteration may take several processes, and each logs a block anew.
const LOG_ENTRIES_PER_BLOCK: u64 = 8;

pub struct Breakpoints {
    map: Arc<BlockMap>,
    /// One for each module.
    copies: Vec<SharedFile>,
    /// For each block, the byte that its breakpoint stands for.
    originals: Vec<u8>,
}

/// `context`, in which the analyzer starts with the library and with these variables.
fn preloading(context: &Context, variables: impl IntoIterator<Item = (&'static str, String)>) -> Result<Context> {
    static SHARED_LIBRARY: OnceLock<SharedFile> = OnceLock::new();
    ensure!(cfg!(target_arch = "x86_64"), "it needs an x86-64 processor");
    let library = match SHARED_LIBRARY.get() {
        Some(library) => library,
        None => {
            let library = SharedFile::of_size(0)?;
            library.file.write_all_at(LIBRARY, 0)?;
            SHARED_LIBRARY.get_or_init(|| library)
        }
    };
    let libraries = std::env::var("LD_PRELOAD").map_or(library.path.clone(), |own| format!("{own}:{}", library.path));
    let analyzer_environment = variables.into_iter().chain([("LD_PRELOAD", libraries)]).collect();
    Ok(Context { analyzer_environment, ..context.clone() })
}

/// The programs and libraries of the execs in `work`, except those that are linked statically.
pub fn files_loaded_by<T>(context: &Context, work: impl FnOnce(&Context) -> Result<T>) -> Result<(T, Vec<PathBuf>)> {
    let census = SharedFile::of_size(0)?;
    let outcome = work(&preloading(context, [("SHERLOCK_CENSUS", census.path.clone())])?)?;
    let lines = std::fs::read(&census.path).context("cannot read a file through /proc")?;
    let mut paths: Vec<PathBuf> = lines.lines().map(|line| OsStr::from_bytes(line).into()).collect();
    paths.sort();
    paths.dedup();
    Ok((outcome, paths))
}

impl Breakpoints {
    pub fn on_every_block(map: Arc<BlockMap>) -> Result<Self> {
        let mut originals = Vec::with_capacity(map.len());
        let copy = |module: &Module| {
            armed_copy(module, &mut originals).with_context(|| format!("cannot copy {}", module.path.display()))
        };
        let copies = map.modules.iter().map(copy).collect::<Result<_>>()?;
        Ok(Self { map, copies, originals })
    }

    /// Execs that are under way may still meet it.
    pub fn remove(&self, block: Block) -> Result<()> {
        let (module, offset) = self.map.place_of(block);
        Ok(self.copies[module].file.write_all_at(&[self.originals[block as usize]], offset)?)
    }

    /// Also returns the blocks whose breakpoints the execs in `work` have met, in their order.
    pub fn record<T>(&self, context: &Context, work: impl FnOnce(&Context) -> Result<T>) -> Result<(T, Vec<Block>)> {
        let capacity = LOG_ENTRIES_PER_BLOCK * self.map.len() as u64;
        let log = SharedFile::of_size(8 * (1 + capacity))?;
        let pairs = self.map.modules.iter().zip(&self.copies);
        let modules = pairs.map(|(module, copy)| format!("{}\n{}\n", module.path.display(), copy.path)).collect();
        let outcome =
            work(&preloading(context, [("SHERLOCK_MODULES", modules), ("SHERLOCK_HITS", log.path.clone())])?)?;

        let mut count = [0; 8];
        log.file.read_exact_at(&mut count, 0)?;
        let mut hits = vec![[0; 8]; u64::from_ne_bytes(count).min(capacity) as usize];
        log.file.read_exact_at(hits.as_flattened_mut(), 8)?;
        let block_of = |hit: u64| self.map.block_at((hit >> OFFSET_BITS) as usize, hit & ((1 << OFFSET_BITS) - 1));
        let mut blocks: Vec<Block> = hits.into_iter().map(u64::from_ne_bytes).filter_map(block_of).collect();
        blocks.sort_unstable();
        blocks.dedup();
        Ok((outcome, blocks))
    }
}

/// It has the module's code at the same offsets, and nothing else.
fn armed_copy(module: &Module, originals: &mut Vec<u8>) -> Result<SharedFile> {
    let file = File::open(&module.path)?;
    let size = file.metadata()?.len();
    let copy = SharedFile::of_size(size)?;
    let mut bytes = Vec::new();
    for segment in &module.segments {
        // The loader maps whole pages.
        let pages = segment.start / PAGE * PAGE..segment.end.next_multiple_of(PAGE).min(size);
        // Piece by piece, since Clang's code is larger than all else that Sherlock has in memory.
        for start in pages.clone().step_by(256 * PAGE as usize) {
            let end = pages.end.min(start + 256 * PAGE);
            bytes.resize((end - start) as usize, 0);
            file.read_exact_at(&mut bytes, start)?;
            let position = |offset| module.offsets.partition_point(|block| *block < offset);
            for offset in &module.offsets[position(start)..position(end)] {
                originals.push(std::mem::replace(&mut bytes[(offset - start) as usize], INT3));
            }
            copy.file.write_all_at(&bytes, start)?;
        }
    }
    ensure!(originals.len() == module.first_block as usize + module.offsets.len(), "its code is not mapped as code");
    Ok(copy)
}
