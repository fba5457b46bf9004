//! A file in memory that children open by a path.
//!
//! A file in the scratch folder would not do: that may be mounted `noexec`, or have a space in its path.

use std::fs::File;
use std::os::fd::AsRawFd;

use anyhow::{Context, Result};
use rustix::fs::{MemfdFlags, memfd_create};

pub struct SharedFile {
    pub file: File,
    pub path: String,
}

impl SharedFile {
    /// It reads as zeros, which take no memory.
    pub fn of_size(size: u64) -> Result<Self> {
        let file = File::from(memfd_create("sherlock", MemfdFlags::CLOEXEC).context("cannot make a file in memory")?);
        file.set_len(size).context("cannot make a file in memory")?;
        let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
        Ok(Self { file, path })
    }
}
