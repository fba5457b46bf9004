//! A campaign's coverage and corpus on their way to the disk and back, its own or another task's.

use std::sync::Arc;

use anyhow::Result;

use super::corpus::{Entry, Program};
use crate::campaign::setup::Setup;
use crate::coverage::Block;
use crate::store::{Prospect, Store, StoredCoverage, StoredProgram, Task, TracedCode};

#[derive(Default)]
pub struct Saved {
    /// That of the code to which the blocks belong.
    pub digest: String,
    pub seen: Vec<Block>,
    /// Each with its blocks. One without any has yet to be run by that build.
    pub corpus: Vec<(Entry, Vec<Block>)>,
}

impl Saved {
    /// Only with the programs that are `wanted`, given the digest. Another analyzer's may not be safe for this one.
    pub fn read(
        store: &Store,
        campaign: &str,
        setup: &Setup,
        wanted: impl Fn(&str, &StoredProgram) -> bool,
    ) -> Result<Self> {
        let stored = match store.coverage_of(campaign)? {
            Some(stored) if stored.analyzer == setup.analyzer.name() => stored,
            Some(_) => return Ok(Self::default()),
            None => store.corpus_without_its_list(campaign)?,
        };
        let StoredCoverage { code, mut seen, is_guided, corpus: listed, .. } = stored;
        // No program could join the corpus for a block that has only been counted.
        if setup.is_guided() && !is_guided {
            seen.clear();
        }
        let mut corpus = Vec::new();
        for stored in listed.into_iter().filter(|stored| wanted(&code.digest, stored)) {
            let Some(text) = store.corpus_text(campaign, &stored)? else {
                // Another program must be able to earn them.
                seen.retain(|block| stored.blocks.binary_search(block).is_err());
                continue;
            };
            let program = Arc::new(Program::new(text, stored.options));
            // A file that was edited may reach other blocks.
            let is_as_it_was = StoredProgram::file_name(program.key) == stored.file;
            let mut entry = Entry::new(program, stored.discoveries, stored.prospect);
            entry.lender = stored.lender.filter(|_| is_as_it_was);
            corpus.push((entry, if is_as_it_was { stored.blocks } else { Vec::new() }));
        }
        Ok(Self { digest: code.digest, seen, corpus })
    }

    /// The programs of another task that reach what this one has not seen. Its other blocks are not ours to count.
    pub fn borrow(store: &Store, lender: &str, borrower: &str, setup: &Setup) -> Result<Self> {
        let Some(tracer) = setup.working_tracer() else { return Ok(Self::default()) };
        let is_news =
            |digest: &str, stored: &StoredProgram| digest == tracer.digest && tracer.lacks_any(&stored.blocks);
        // A task that took one of its own for a loan would delete the file.
        let is_wanted = |digest: &str, stored: &StoredProgram| {
            is_news(digest, stored) && stored.lender.as_deref() != Some(borrower)
        };
        let mut saved = Self::read(store, lender, setup, is_wanted)?;
        saved.seen.clear();
        for (entry, _) in &mut saved.corpus {
            entry.lender.get_or_insert_with(|| lender.to_owned());
            // Its own task visits it.
            if entry.prospect == Prospect::Unvisited {
                entry.prospect = Prospect::Visited;
            }
        }
        Ok(saved)
    }

    pub fn write(self, setup: &Setup, task: &Task) -> Result<()> {
        let (analyzer, Some(tracer)) = (&setup.analyzer, setup.working_tracer()) else { return Ok(()) };
        let paths = tracer.map().map_or(Vec::new(), |map| map.paths());
        let code = TracedCode {
            digest: self.digest,
            files: paths.iter().map(|path| path.display().to_string()).collect(),
            functions: analyzer.adapter.coverage.functions.as_ref().map(|pattern| pattern.as_str().to_owned()),
            blocks: tracer.total(),
        };
        let (entries, blocks): (Vec<Entry>, Vec<_>) = self.corpus.into_iter().unzip();
        let listed = entries.iter().zip(blocks).map(|(entry, blocks)| StoredProgram {
            file: StoredProgram::file_name(entry.program.key),
            lender: entry.lender.clone(),
            options: entry.program.options.clone(),
            blocks,
            discoveries: entry.discoveries,
            prospect: entry.prospect,
        });
        let own = entries.iter().filter(|entry| entry.lender.is_none()).map(|entry| &entry.program);
        let texts: Vec<_> = own.map(|program| (StoredProgram::file_name(program.key), &program.text[..])).collect();
        task.write_coverage(
            &StoredCoverage::new(
                analyzer.name(),
                &analyzer.version,
                code,
                self.seen,
                setup.is_guided(),
                listed.collect(),
            ),
            &texts,
        )
    }
}
