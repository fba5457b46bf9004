//! Finds the files that hold an analyzer's analysis, and tries whether their coverage can be recorded.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Analyzer, BuildId, Exec, Replaced, Reply, Setting};
use crate::coverage::{self, Block, BlockMap, Extent, Tracer};
use crate::process::{Context, Stopped};

const LEAST_PATIENCE: Duration = Duration::from_secs(20);

impl Analyzer {
    /// The inner error says why this build has no coverage on this machine.
    pub fn tracer(&self, setting: &Setting, limit: Duration, context: &Context) -> Result<Result<Tracer, String>> {
        // One slow start must not cost a whole run its coverage.
        let limit = limit.max(LEAST_PATIENCE);
        match self.try_tracing(&|context| self.ask_trivially(setting, limit, context), context) {
            Err(error) if error.is::<Stopped>() => Err(error),
            outcome => Ok(outcome.map_err(|error| format!("{error:#}"))),
        }
    }

    fn try_tracing(&self, ask: &dyn Fn(&Context) -> Result<Exec>, context: &Context) -> Result<Tracer> {
        #[cfg(test)]
        ensure!(self.stand_in.is_none(), "it is a stand-in");
        ensure!(self.adapter.wrapper.0.is_empty(), "it runs behind a wrapper");
        let (plain, tracer) = if coverage::is_built_with_afl(&self.program) {
            (ask(context)?, self.edge_tracer(&self.program, ask, context)?)
        } else {
            let (plain, mut files) = coverage::files_loaded_by(context, ask)?;
            ensure!(
                plain.reply.is_answer() || !files.is_empty(),
                "it refuses a preloaded library: {}",
                plain.complaint()
            );
            ensure!(!files.is_empty(), "it loads no library, as when it is linked statically");
            files.retain(|file| self.holds_the_analysis(file));
            ensure!(!files.is_empty(), "it loads no file of its own name, nor one that `coverage.files` names");
            match files.iter().find(|file| coverage::is_built_with_afl(file)) {
                Some(file) => (plain, self.edge_tracer(file, ask, context)?),
                None => (
                    plain,
                    Tracer::with_breakpoints(BlockMap::of(&files, self.adapter.coverage.functions.as_deref())?)?,
                ),
            }
        };
        ensure!(matches!(plain.reply, Reply::Answered(_)), "a trivial program gets no verdict: {}", plain.complaint());
        let (traced, blocks) = tracer.record(Extent::Unseen, context, ask)?;
        ensure!(traced.reply == plain.reply, "it answers otherwise when it is traced: {}", traced.complaint());
        ensure!(!blocks.is_empty(), "no block was recorded, as when the kernel refuses code that can be written to");
        Ok(tracer)
    }

    fn edge_tracer(&self, file: &Path, ask: &dyn Fn(&Context) -> Result<Exec>, context: &Context) -> Result<Tracer> {
        Tracer::with_edge_map(BuildId::of(&[], file).to_string(), context, |context| Ok(ask(context)?.output))
    }

    fn holds_the_analysis(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        match &self.adapter.coverage.files {
            Some(pattern) => pattern.is_match(&name),
            None => name == self.adapter.program || self.program.canonicalize().is_ok_and(|own: PathBuf| own == file),
        }
    }
}

/// As [`Tracer::record`], for an analyzer that may be rebuilt meanwhile.
pub fn traced<T>(
    tracer: &Tracer,
    extent: Extent,
    context: &Context,
    work: impl FnOnce(&Context) -> Result<T>,
) -> Result<(T, Vec<Block>)> {
    let check_files = || {
        ensure!(tracer.map().is_none_or(BlockMap::is_current), Replaced);
        Ok(())
    };
    check_files()?;
    let recorded = tracer.record(extent, context, work)?;
    check_files().map(|()| recorded)
}
