//! Finds the compilers, and what they can do here.
//!
//! Trying them takes longer than a campaign needs to its first bug, so a full success is remembered.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::toolchain::{COMPILE_MEMORY, Compiler, Family, Toolchain, sanitized_child};
use crate::c::DataModel;
use crate::process::{self, Confinement, Context, ForkServers};

const HARNESS: &str = include_str!("harness.c");

/// Whether the sanitized `program` in `folder` runs.
fn runs(folder: &Path, context: &Context) -> Result<bool> {
    let run = sanitized_child(folder, Confinement::SingleProcess, "").run(&context.stop, &context.other_cpu);
    context.stop.check()?;
    Ok(run.is_ok_and(|run| run.succeeded()))
}

impl Compiler {
    fn runs_with(&self, sanitizer: &str, folder: &Path, context: &Context) -> Result<bool> {
        std::fs::write(folder.join("empty.c"), "int main(void) { return 0; }\n")?;
        if self.link(folder, &["empty.c"], &[sanitizer], context)?.is_err() {
            return Ok(false);
        }
        runs(folder, context)
    }

    /// As it is where everything works.
    fn at_its_best(family: Family, path: PathBuf, data_model: DataModel) -> Self {
        let (program, is_clang) = (ForkServers::new(path, COMPILE_MEMORY), family == Family::Clang);
        // gcc's driver only starts other programs.
        let program = if is_clang { program } else { program.never_forking() };
        let has_memory_sanitizer = is_clang && data_model == DataModel::Lp64;
        Self { family, data_model, can_sanitize: true, has_memory_sanitizer, links_with_gold: true, program }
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
            self.has_memory_sanitizer && self.runs_with("-fsanitize=memory", folder, context)?;
        Ok(())
    }
}

/// The compiled harness and the last sanitized program, each after a key of what their having worked depends on.
///
/// No key can hold all of that, `ulimit -v` for one. So that program is run again each time.
struct Memo {
    folder: PathBuf,
    key: [u8; 8],
}

const REMEMBERED: [&str; 2] = ["harness.o", "program"];

impl Memo {
    fn for_these(compilers: &[Compiler]) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        let tools = compilers
            .iter()
            .map(|compiler| Some(compiler.program.program().to_owned()))
            .chain([process::locate("ld.gold")]);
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
        Some(Self {
            folder: folder.join("sherlock").join(compilers.first()?.data_model.keyword()),
            key: hasher.finish().to_le_bytes(),
        })
    }

    /// Puts its files into `folder`.
    fn recall(&self, folder: &Path) -> Result<()> {
        for name in REMEMBERED {
            let stored = std::fs::read(self.folder.join(name))?;
            std::fs::write(folder.join(name), stored.strip_prefix(&self.key).context("it is out of date")?)?;
            std::fs::set_permissions(folder.join(name), PermissionsExt::from_mode(0o700))?;
        }
        Ok(())
    }

    fn keep(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        for name in REMEMBERED {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&[&self.key[..], &std::fs::read(folder.join(name))?].concat())?;
            file.persist(self.folder.join(name))?;
        }
        Ok(())
    }
}

impl Toolchain {
    pub fn detect(data_model: DataModel, context: &Context) -> Result<Self> {
        let found = [Family::Clang, Family::Gcc]
            .map(|family| Some(Compiler::at_its_best(family, process::locate(family.name())?, data_model)));
        let mut toolchain = Self { compilers: found.into_iter().flatten().collect(), folder: process::scratch()? };
        ensure!(!toolchain.compilers.is_empty(), "neither gcc nor clang is installed, and seeds need a C compiler");
        let memo = Memo::for_these(&toolchain.compilers).filter(|_| Confinement::is_possible());
        let folder = toolchain.folder.path().to_owned();
        if let Some(memo) = &memo
            && memo.recall(&folder).is_ok()
            && runs(&folder, context)?
        {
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
        let is_whole = match data_model {
            DataModel::Lp64 => toolchain.shortcoming().is_none(),
            DataModel::Ilp32 => toolchain.sanitizing().count() == 2,
        };
        let is_best = is_whole && toolchain.compilers.iter().all(|compiler| compiler.links_with_gold);
        let _ = memo.filter(|_| is_best).map(|memo| memo.keep(&folder));
        Ok(toolchain)
    }
}
