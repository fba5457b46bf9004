//! The compilers at hand, and the calls that Sherlock makes to them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context as _, Result};
use bstr::BString;
use object::{Object, ObjectSymbol, SymbolKind};
use regex::Regex;
use tempfile::TempDir;

use crate::c::{DIALECT, DataModel};
use crate::process::{self, Call, Child, Confinement, Context, Finished, ForkServers};

const COMPILE_LIMIT: Duration = Duration::from_secs(60);
/// A seed may include an endless file, or expand without end.
pub(super) const COMPILE_MEMORY: u64 = 4 << 30;
pub(super) const RUN_LIMIT: Duration = Duration::from_secs(10);

/// Warnings of behaviour that is undefined or that compilers and analyzers may each read their own way.
const WORRYING: &[&str] = &[
    "uninitialized",
    "return-type",
    "implicit-function-declaration",
    "implicit-int",
    "int-conversion",
    "incompatible-pointer-types",
    "pointer-sign",
    "distinct-pointer-types",
    "sequence-point",
    "unsequenced",
    "array-bounds",
    "div-by-zero",
    "division-by-zero",
    "shift-count",
    "return-local-addr",
    "return-stack-address",
    "format",
    "builtin-declaration-mismatch",
    "incompatible-library-redeclaration",
    "main",
    UNNAMED,
];

/// A warning that no option turns off is of a program that is not C.
const UNNAMED: &str = "unnamed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Clang,
    Gcc,
}

#[derive(Debug)]
pub struct Compiler {
    pub family: Family,
    pub data_model: DataModel,
    /// Whether programs built with AddressSanitizer run here, confined.
    pub can_sanitize: bool,
    pub has_memory_sanitizer: bool,
    pub(super) program: ForkServers,
    /// gold, where binutils still has it, links a sanitized program in a third of the time.
    pub(super) links_with_gold: bool,
}

pub struct Toolchain {
    /// Clang first if it is there: it gives every term a standard type.
    pub(super) compilers: Vec<Compiler>,
    /// Holds the harness, compiled once.
    pub(super) folder: TempDir,
}

/// What compiling a program showed.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// The functions and variables that it uses but does not define.
    pub externals: BTreeSet<String>,
    pub definitions: BTreeSet<String>,
    /// The compiler's name for each worrying warning.
    pub warnings: BTreeSet<String>,
}

/// A compiler's first error.
pub type Refusal = String;

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Clang => "clang",
            Self::Gcc => "gcc",
        }
    }
}

impl Compiler {
    fn run(&self, folder: &Path, args: &[&str], context: &Context) -> Result<Finished> {
        let plain = match self.family {
            Family::Clang => "-fno-caret-diagnostics",
            Family::Gcc => "-fno-diagnostics-show-caret",
        };
        let args = [&["-O0", "-pipe", plain], DIALECT, self.data_model.compiler_flags(), args].concat();
        let call = Call { folder, args: &args, time_limit: COMPILE_LIMIT, output_limit: process::OUTPUT_LIMIT };
        self.program.run(call, &context.stop, &context.other_cpu)
    }

    pub(super) fn call(&self, folder: &Path, args: &[&str], context: &Context) -> Result<Result<Finished, Refusal>> {
        let run = self.run(folder, args, context)?;
        if run.succeeded() {
            return Ok(Ok(run));
        }
        let errors = run.errors();
        let marks = ["error:", "undefined reference", "sorry, unimplemented"];
        let first = errors.lines().find(|line| marks.iter().any(|mark| line.contains(mark)));
        let first = first.map_or(format!("{:?}", run.ending), |line| line.trim().to_owned());
        Ok(Err(format!("{}: {first}", self.family.name())))
    }

    /// Compiles `source`, a file in `folder`, to `program.o`.
    pub(super) fn compile(
        &self,
        folder: &Path,
        source: &str,
        flags: &[&str],
        context: &Context,
    ) -> Result<Result<Compiled, Refusal>> {
        let args = [&["-c", source, "-o", "program.o", "-Wall"], flags].concat();
        let run = match self.call(folder, &args, context)? {
            Ok(run) => run,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let warnings = worrying_warnings(&run.errors());
        let bytes = std::fs::read(folder.join("program.o"))?;
        let file = object::File::parse(&*bytes).context("cannot read the compiler's object file")?;
        let undefined = file.symbols().filter(|symbol| symbol.is_undefined()).filter_map(|symbol| symbol.name().ok());
        let defined = file.symbols().filter(|symbol| symbol.is_definition() && symbol.kind() == SymbolKind::Text);
        let definitions = defined.filter_map(|symbol| Some(symbol.name().ok()?.to_owned())).collect();
        let is_compilers_own = |name: &&str| {
            let prefixes = [
                "__sherlock_",
                "__asan",
                "__ubsan",
                "__msan",
                "__sanitizer",
                "__stack_chk",
                "__start_",
                "__stop_",
                "_GLOBAL_",
            ];
            name.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix))
        };
        let externals = undefined.filter(|name| !is_compilers_own(name)).map(str::to_owned).collect();
        Ok(Ok(Compiled { externals, definitions, warnings }))
    }

    pub(super) fn accepts(&self, text: &[u8], context: &Context) -> Result<Result<(), Refusal>> {
        let folder = process::scratch()?;
        std::fs::write(folder.path().join("seed.c"), text)?;
        Ok(self.call(folder.path(), &["-fsyntax-only", "-w", "-fno-builtin", "seed.c"], context)?.map(drop))
    }

    /// Links `objects` in `folder` to `./program`.
    pub(super) fn link(
        &self,
        folder: &Path,
        objects: &[&str],
        flags: &[&str],
        context: &Context,
    ) -> Result<Result<(), Refusal>> {
        let linker: &[&str] = match self.family {
            _ if !self.links_with_gold => &[],
            Family::Clang => &["-fuse-ld=gold"],
            Family::Gcc => &["-fuse-ld=gold", "-fno-use-linker-plugin"],
        };
        let args = [objects, flags, linker, &["-o", "program", "-s", "-lm"]].concat();
        Ok(self.call(folder, &args, context)?.map(drop))
    }
}

/// The name of each worrying warning among a compiler's messages.
pub(super) fn worrying_warnings(messages: &str) -> BTreeSet<String> {
    static WARNING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)warning: .*?(?:\[-W([\w-]+)=?\])?$").unwrap());
    let names = WARNING.captures_iter(messages).map(|found| found.get(1).map_or(UNNAMED, |name| name.as_str()));
    names.filter(|name| WORRYING.iter().any(|part| name.contains(part))).map(str::to_owned).collect()
}

/// `./program` in `folder`, confined, with sanitizers that stop at their first report.
pub(super) fn sanitized_child(folder: &Path, confinement: Confinement, asan_options: &str) -> Child {
    // A failed allocation must end the run: analyzers may assume that there is none.
    let common = "symbolize=0:handle_segv=0:handle_abort=0:allocator_may_return_null=0:max_allocation_size_mb=64";
    let asan = "detect_leaks=0:detect_stack_use_after_return=1:max_uar_stack_size_log=17:mmap_limit_mb=1024";
    Child::new(folder.join("program"), folder, RUN_LIMIT)
        .confined(confinement)
        .with_fixed_addresses()
        .env("ASAN_OPTIONS", &format!("{common}:{asan}:{asan_options}"))
        .env("MSAN_OPTIONS", common)
}

/// A warning for the user, unless the sanitizers are safe from address randomisation here.
pub fn risk_of_random_crashes() -> Option<&'static str> {
    // Only root can read it.
    let bits = std::fs::read_to_string("/proc/sys/vm/mmap_rnd_bits").ok().and_then(|bits| bits.trim().parse().ok());
    let is_safe = process::can_fix_addresses() || bits.is_some_and(|bits: u32| bits <= 28);
    (!is_safe).then_some(
        "address randomisation cannot be turned off here; if vm.mmap_rnd_bits is above 28, older sanitizers \
         crash at random, and witnesses are lost",
    )
}

impl Toolchain {
    /// What this machine lacks for confirming witnesses in full, in words for the user.
    pub fn shortcoming(&self) -> Option<String> {
        match self.sanitizing().collect::<Vec<_>>()[..] {
            [] if !Confinement::is_possible() && !Confinement::is_waived() => Some(
                "this kernel cannot confine a seed (it refuses seccomp filters), so none is run and there will be no \
                 witnesses; if you trust the seeds, pass --allow-unconfined"
                    .into(),
            ),
            [] if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() => Some(
                "no sanitized program runs under this `ulimit -v`, since each reserves terabytes of addresses; \
                 until it is lifted, there will be no witnesses"
                    .into(),
            ),
            [] => Some(
                "no compiler here builds sanitized programs that run confined, so there will be no witnesses".into(),
            ),
            [only] => Some(format!(
                "witnesses will be confirmed under {} alone; install gcc, clang and libclang-rt-dev to use both",
                only.family.name()
            )),
            _ if !self.compilers.iter().any(|compiler| compiler.has_memory_sanitizer) => {
                Some("MemorySanitizer does not run here, so witnesses may read uninitialised memory unnoticed".into())
            }
            _ => Confinement::is_waived().then(|| "seeds run unconfined, as you have allowed".into()),
        }
    }

    pub fn data_model(&self) -> DataModel {
        self.compilers[0].data_model
    }

    pub fn can_sanitize(&self) -> bool {
        self.sanitizing().next().is_some()
    }

    pub(super) fn sanitizing(&self) -> impl Iterator<Item = &Compiler> {
        self.compilers.iter().filter(|compiler| compiler.can_sanitize)
    }

    pub(super) fn harness(&self) -> PathBuf {
        self.folder.path().join("harness.o")
    }

    /// Compiles `text` with each compiler, or with the quickest alone.
    pub fn compile(&self, text: &[u8], with_each: bool, context: &Context) -> Result<Vec<Result<Compiled, Refusal>>> {
        let folder = process::scratch()?;
        std::fs::write(folder.path().join("seed.c"), text)?;
        let compilers = self.compilers.iter().take(if with_each { usize::MAX } else { 1 });
        compilers.map(|compiler| compiler.compile(folder.path(), "seed.c", &["-fno-builtin"], context)).collect()
    }

    /// The lines of `text` on which any compiler finds an error.
    pub(super) fn refused_lines(&self, text: &[u8], context: &Context) -> Result<BTreeSet<usize>> {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^seed\.c:(\d+):\d+: error: ").unwrap());
        let (folder, mut lines) = (process::scratch()?, BTreeSet::new());
        std::fs::write(folder.path().join("seed.c"), text)?;
        for compiler in &self.compilers {
            let run = compiler.run(folder.path(), &["-fsyntax-only", "-w", "-fno-builtin", "seed.c"], context)?;
            lines.extend(ERROR.captures_iter(&run.errors()).filter_map(|found| found[1].parse::<usize>().ok()));
        }
        Ok(lines)
    }

    /// What `text` uses, and neither it nor the C library defines. The error is that of the first compiler, if all refuse.
    pub(super) fn missing_symbols(&self, text: &[u8], context: &Context) -> Result<Result<BTreeSet<String>, Refusal>> {
        static MISSING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"undefined (?:reference to|symbol:) [`']?([\w$]+)").unwrap());
        let folder = process::scratch()?;
        std::fs::write(folder.path().join("seed.c"), text)?;
        let mut refusal = None;
        for compiler in &self.compilers {
            match compiler.compile(folder.path(), "seed.c", &["-fno-builtin", "-w"], context)? {
                Ok(compiled) if compiled.externals.is_empty() => return Ok(Ok(BTreeSet::new())),
                Ok(_) => {
                    let linked = compiler.run(folder.path(), &["program.o", "-o", "program", "-lm"], context)?;
                    let errors = linked.errors();
                    return Ok(Ok(MISSING.captures_iter(&errors).map(|found| found[1].to_owned()).collect()));
                }
                Err(why) => refusal = refusal.or(Some(why)),
            }
        }
        Ok(Err(refusal.unwrap_or_default()))
    }

    /// `text` with its headers included and its macros expanded.
    pub fn preprocess(&self, text: &[u8], context: &Context) -> Result<Option<BString>> {
        let folder = process::scratch()?;
        std::fs::write(folder.path().join("seed.c"), text)?;
        let run = self.compilers[0].call(folder.path(), &["-E", "-P", "seed.c"], context)?;
        Ok(run.ok().map(|run| run.stdout.into()))
    }
}
