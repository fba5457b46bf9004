//! The basic blocks of an analyzer's files, numbered, and the functions that they are in.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::elf::{DF_TEXTREL, DT_FLAGS, DT_TEXTREL, PF_X, PT_LOAD};
use object::read::elf::{Dyn, ProgramHeader};
use object::{Architecture, Object, ObjectSection};
use regex::Regex;

use super::elf::{self, Elf};
use super::symbols::Symbol;
use super::{decode, symbols};
use crate::process::Stamp;

/// The number of a basic block in a [`BlockMap`], or of an edge in AFL++'s map.
pub type Block = u32;

pub struct BlockMap {
    pub(super) modules: Vec<Module>,
    /// In the order of their blocks.
    pub functions: Vec<Function>,
    /// Block numbers mean the same wherever this is the same.
    pub digest: String,
}

/// A program or a shared library.
pub(super) struct Module {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub first_block: Block,
    /// For each block, where it begins in the file.
    pub offsets: Vec<u64>,
    /// An address in the code, less its offset in the file.
    pub bias: u64,
    /// The bytes of the file that are mapped as code.
    pub segments: Vec<Range<u64>>,
    pub debug_file: Option<PathBuf>,
}

pub struct Function {
    pub blocks: Range<Block>,
    /// The address after its last instruction.
    pub(super) end: u64,
    symbol: Option<String>,
}

impl Function {
    pub fn name(&self) -> Option<String> {
        self.symbol.as_deref().map(symbols::readable)
    }
}

impl BlockMap {
    /// With `wanted`, only of the functions whose symbols match it, unless no file has any such.
    pub fn of(paths: &[PathBuf], wanted: Option<&Regex>) -> Result<Self> {
        let mut map = Self { modules: Vec::new(), functions: Vec::new(), digest: String::new() };
        let mut hasher = blake3::Hasher::new();
        // A driver that only loads the analysis must not count, but a stripped build must.
        for wanted in [wanted, None] {
            for path in paths {
                map.add(path, wanted, &mut hasher).with_context(|| format!("cannot use {}", path.display()))?;
            }
            if map.len() > 0 {
                break;
            }
        }
        ensure!(map.len() > 0, "no function was found in its files");
        map.digest = hasher.finalize().to_hex()[..16].to_owned();
        Ok(map)
    }

    fn add(&mut self, path: &Path, wanted: Option<&Regex>, hasher: &mut blake3::Hasher) -> Result<()> {
        let (stamp, contents) = (Stamp::of(path), elf::open(path)?);
        let file = Elf::parse(&contents).context("it is no 64-bit ELF file")?;
        ensure!(file.architecture() == Architecture::X86_64, "it is not for x86-64");
        ensure!(!relocates_its_code(&file)?, "its code is changed when it is loaded");
        let (ranges, mut names) = (decode::function_ranges(&file)?, symbols::of(&file));
        let symbols: Vec<Option<Symbol>> = ranges.iter().map(|range| names.remove(&range.start)).collect();
        let is_wanted = wanted.map_or_else(|| vec![true; ranges.len()], |pattern| matching(&symbols, pattern));
        let text = file.section_by_name(".text").context("it has no code")?;
        let bias = text.address().wrapping_sub(text.file_range().context("it has no code")?.0);
        let (first_block, mut offsets) = (self.len() as Block, Vec::new());
        let (mut functions, mut wanted_symbols) = (Vec::new(), Vec::new());
        for ((range, symbol), _) in ranges.into_iter().zip(symbols).zip(is_wanted).filter(|(_, is_wanted)| *is_wanted) {
            let code = text.data_range(range.start, range.end - range.start)?.context("its code is cut short")?;
            hasher.update(code);
            functions.push((range.start, code));
            wanted_symbols.push(symbol.map(|symbol| symbol.name));
        }
        let starts_of_each = decode::blocks_of_each(&functions);
        for (((address, code), symbol), starts) in functions.into_iter().zip(wanted_symbols).zip(starts_of_each) {
            let first = first_block + offsets.len() as Block;
            offsets.extend(starts.iter().map(|start| start.wrapping_sub(bias)));
            let blocks = first..first_block + offsets.len() as Block;
            if !blocks.is_empty() {
                self.functions.push(Function { blocks, end: address + code.len() as u64, symbol });
            }
        }
        // A file without blocks is not stored, and so must leave no trace in the digest.
        if !offsets.is_empty() {
            // Stored blocks are known by their numbers, which also depend on how the code is decoded.
            hasher.update(&offsets.len().to_le_bytes());
            let (segments, debug_file) = (code_segments(&file), symbols::debug_file(&file));
            self.modules.push(Module {
                path: path.to_owned(),
                stamp,
                first_block,
                offsets,
                bias,
                segments,
                debug_file,
            });
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.modules.iter().map(|module| module.offsets.len()).sum()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.modules.iter().map(|module| module.path.clone()).collect()
    }

    /// Whether no file has changed since it was read.
    pub fn is_current(&self) -> bool {
        self.modules.iter().all(|module| Stamp::of(&module.path) == module.stamp)
    }

    /// Its index in `functions`.
    pub fn function_of(&self, block: Block) -> usize {
        self.functions.partition_point(|function| function.blocks.end <= block)
    }

    pub fn has_names(&self) -> bool {
        // A stripped program still names the few functions that its libraries need.
        let named = self.functions.iter().filter(|function| function.symbol.is_some()).count();
        10 * named >= self.functions.len()
    }

    pub(super) fn block_at(&self, module: usize, offset: u64) -> Option<Block> {
        let module = self.modules.get(module)?;
        Some(module.first_block + module.offsets.binary_search(&offset).ok()? as Block)
    }

    /// The index of its module, and its offset there.
    pub(super) fn place_of(&self, block: Block) -> (usize, u64) {
        let index = self.modules.partition_point(|module| module.first_block <= block) - 1;
        (index, self.modules[index].offsets[(block - self.modules[index].first_block) as usize])
    }
}

/// A function that is private to its source file has no symbol, or one without a namespace. It goes with its neighbours.
fn matching(symbols: &[Option<Symbol>], pattern: &Regex) -> Vec<bool> {
    let mut is_wanted = vec![false; symbols.len()];
    let mut after_a_match = None;
    for (index, symbol) in symbols.iter().enumerate() {
        match symbol {
            Some(symbol) if pattern.is_match(&symbol.name) => {
                is_wanted[after_a_match.unwrap_or(index)..=index].fill(true);
                after_a_match = Some(index + 1);
            }
            Some(symbol) if !symbol.is_local => after_a_match = None,
            _ => {}
        }
    }
    is_wanted
}

fn code_segments(file: &Elf) -> Vec<Range<u64>> {
    let endian = file.endian();
    let headers = file.elf_program_headers().iter();
    let code = headers.filter(|header| header.p_type(endian) == PT_LOAD && header.p_flags(endian) & PF_X != 0);
    code.map(|header| header.file_range(endian)).map(|(start, size)| start..start + size).collect()
}

fn relocates_its_code(file: &Elf) -> Result<bool> {
    let endian = file.endian();
    for header in file.elf_program_headers() {
        for entry in header.dynamic(endian, file.data())?.unwrap_or_default() {
            let is_flagged = entry.tag32(endian) == Some(DT_FLAGS) && entry.d_val(endian) & u64::from(DF_TEXTREL) != 0;
            if is_flagged || entry.tag32(endian) == Some(DT_TEXTREL) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
