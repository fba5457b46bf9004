//! The map in which a build by AFL++'s compilers counts its edges.

use std::path::Path;

use anyhow::{Context as _, Result};
use bstr::ByteSlice;
use object::{Object, ObjectSection};

use super::elf::{self, Elf};
use super::map::Block;
use crate::process::Context;

const MAP_VARIABLE: &str = "__AFL_SHM_ID";
/// A build that does not tell the size of its map has this one.
const CLASSIC_SIZE: usize = 1 << 16;
/// A driver tells its own size, and what it starts may write far beyond that. Untouched pages cost nothing.
const LEAST_SEGMENT: usize = 1 << 23;
const LARGEST_SIZE: usize = 1 << 28;

pub struct EdgeMap {
    pub size: usize,
}

/// A segment of System V shared memory, which is gone once nobody has it attached.
struct Segment {
    id: i32,
    address: *const u8,
    size: usize,
}

pub fn is_built_with_afl(path: &Path) -> bool {
    let Ok(contents) = elf::open(path) else { return false };
    let Ok(file) = Elf::parse(&contents) else { return false };
    let name = format!("{MAP_VARIABLE}\0");
    file.section_by_name(".rodata").is_some_and(|section| section.data().is_ok_and(|data| data.contains_str(name)))
}

impl EdgeMap {
    /// `output_of` runs the analyzer, which then only prints the size.
    pub fn of(context: &Context, output_of: impl FnOnce(&Context) -> Result<String>) -> Result<Self> {
        let analyzer_environment = vec![("AFL_DUMP_MAP_SIZE", "1".to_owned())];
        let output = output_of(&Context { analyzer_environment, ..context.clone() })?;
        let size = output.trim().parse().ok().filter(|size| (1..=LARGEST_SIZE).contains(size));
        Ok(Self { size: size.unwrap_or(CLASSIC_SIZE) })
    }

    /// Also returns the edges that the execs in `work` have taken, in their order.
    pub fn record<T>(&self, context: &Context, work: impl FnOnce(&Context) -> Result<T>) -> Result<(T, Vec<Block>)> {
        let segment = Segment::new(self.size.max(LEAST_SEGMENT).next_multiple_of(64))?;
        let analyzer_environment =
            vec![(MAP_VARIABLE, segment.id.to_string()), ("AFL_MAP_SIZE", segment.size.to_string())];
        let outcome = work(&Context { analyzer_environment, ..context.clone() })?;
        // SAFETY: the segment is attached and has that size, and no child outlives its exec to write there.
        let counts = unsafe { std::slice::from_raw_parts(segment.address, self.size) };
        Ok((outcome, (0..).zip(counts).filter(|(_, count)| **count > 0).map(|(edge, _)| edge).collect()))
    }
}

impl Segment {
    fn new(size: usize) -> Result<Self> {
        // SAFETY: the calls take plain numbers, and null where they allow it.
        let (id, address) = unsafe {
            let id = libc::shmget(libc::IPC_PRIVATE, size, libc::IPC_CREAT | 0o600);
            (id, if id < 0 { libc::MAP_FAILED } else { libc::shmat(id, std::ptr::null(), libc::SHM_RDONLY) })
        };
        let error = std::io::Error::last_os_error();
        // Linux still lets the analyzer attach it, and frees it even if Sherlock is killed.
        // SAFETY: as above.
        unsafe { libc::shmctl(id, libc::IPC_RMID, std::ptr::null_mut()) };
        if address == libc::MAP_FAILED {
            return Err(error).context("cannot make shared memory for AFL++'s map");
        }
        Ok(Self { id, address: address.cast(), size })
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: it is attached there, and no slice of it outlives `record`.
        unsafe { libc::shmdt(self.address.cast()) };
    }
}
