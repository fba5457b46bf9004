//! Opens a program or a shared library.

use std::fs::File;
use std::path::Path;

use object::read::elf::ElfFile64;
use object::{Endianness, ReadCache};

pub type Elf<'a> = ElfFile64<'a, Endianness, &'a ReadCache<File>>;

/// A debugging build has gigabytes, of which little is read. It is not mapped, since it may be rebuilt meanwhile.
pub fn open(path: &Path) -> std::io::Result<ReadCache<File>> {
    File::open(path).map(ReadCache::new)
}
