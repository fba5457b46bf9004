//! Finds the compilers, and what they can do here.
//!
//! Trying them takes longer than a campaign needs to its first bug, so a full success is remembered.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::toolchain::{Compiler, Family, Toolchain, sanitized_child};
use crate::process::{self, Confinement, Context};

const HARNESS: &str = include_str!("harness.c");

impl Compiler {
    fn runs_with(&self, sanitizer: &str, folder: &Path, context: &Context) -> Result<bool> {
        std::fs::write(folder.join("empty.c"), "int main(void) { return 0; }\n")?;
        if self.link(folder, &["empty.c"], &[sanitizer], context)?.is_err() {
            return Ok(false);
        }
        let run = sanitized_child(folder, Confinement::SingleProcess, "").run(&context.stop, &context.other_cpu);
        context.stop.check()?;
        Ok(run.is_ok_and(|run| run.succeeded()))
    }

    /// As it is where everything works.
    fn at_its_best(family: Family, path: PathBuf) -> Self {
        Self { family, can_sanitize: true, has_memory_sanitizer: family == Family::Clang, links_with_gold: true, path }
    }

    fn try_out(&mut self, folder: &Path, context: &Context) -> Result<()> {
        for links_with_gold in [true, false] {
            self.links_with_gold = links_with_gold;
            self.can_sanitize = self.runs_with("-fsanitize=address,undefined", folder, context)?;
            if self.can_sanitize {
                break;
            }
        }
        self.has_memory_sanitizer =
            self.family == Family::Clang && self.runs_with("-fsanitize=memory", folder, context)?;
        Ok(())
    }
}

/// The compiled harness, after a key of all that its having worked depends on.
struct Memo {
    file: PathBuf,
    key: [u8; 8],
}

impl Memo {
    fn for_these(compilers: &[Compiler]) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        let tools = compilers.iter().map(|compiler| Some(compiler.path.clone())).chain([process::locate("ld.gold")]);
        for path in tools {
            let metadata = path.as_ref()?.metadata().ok()?;
            (path, metadata.len(), metadata.modified().ok()?).hash(&mut hasher);
        }
        // What a child may do differs between kernels, and between containers on one.
        (
            HARNESS,
            std::fs::read("/proc/sys/kernel/random/boot_id").ok()?,
            std::fs::read_link("/proc/self/ns/mnt").ok()?,
        )
            .hash(&mut hasher);
        let folder =
            std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or(Some(std::env::home_dir()?.join(".cache")))?;
        Some(Self { file: folder.join("sherlock/harness"), key: hasher.finish().to_le_bytes() })
    }

    fn recall(&self) -> Option<Vec<u8>> {
        Some(std::fs::read(&self.file).ok()?.strip_prefix(&self.key)?.to_vec())
    }

    fn keep(&self, harness: &Path) -> Result<()> {
        let folder = self.file.parent().context("it has no folder")?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[&self.key[..], &std::fs::read(harness)?].concat())?;
        Ok(file.persist(&self.file).map(drop)?)
    }
}

impl Toolchain {
    pub fn detect(context: &Context) -> Result<Self> {
        let found = [Family::Clang, Family::Gcc]
            .map(|family| Some(Compiler::at_its_best(family, process::locate(family.name())?)));
        let mut toolchain = Self { compilers: found.into_iter().flatten().collect(), folder: process::scratch()? };
        ensure!(!toolchain.compilers.is_empty(), "neither gcc nor clang is installed, and seeds need a C compiler");
        let memo = Memo::for_these(&toolchain.compilers).filter(|_| Confinement::is_possible());
        let folder = toolchain.folder.path().to_owned();
        if let Some(harness) = memo.as_ref().and_then(Memo::recall) {
            std::fs::write(toolchain.harness(), harness)?;
            return Ok(toolchain);
        }
        toolchain.compilers.iter_mut().try_for_each(|compiler| compiler.try_out(&folder, context))?;
        std::fs::write(folder.join("harness.c"), HARNESS)?;
        if let Some(compiler) = toolchain.sanitizing().last() {
            let confinement = if Confinement::is_waived() { "-DUNCONFINED" } else { "-UUNCONFINED" };
            let built = compiler.call(&folder, &["-c", "-O1", "-fPIC", confinement, "harness.c"], context)?;
            built.map_err(anyhow::Error::msg).context("cannot compile the observing harness")?;
        }
        // What is lacking may be installed by the next run, and a folder that cannot be written only costs time.
        let is_best =
            toolchain.shortcoming().is_none() && toolchain.compilers.iter().all(|compiler| compiler.links_with_gold);
        let _ = memo.filter(|_| is_best).map(|memo| memo.keep(&toolchain.harness()));
        Ok(toolchain)
    }
}
