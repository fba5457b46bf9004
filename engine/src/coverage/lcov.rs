//! Coverage by source lines, in the format of LCOV.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, anyhow, ensure};

use super::map::{Block, BlockMap};

/// A line counts as run, once, if any block with code of it was reached.
pub fn lcov(map: &BlockMap, is_seen: impl Fn(Block) -> bool) -> Result<String> {
    let mut files: BTreeMap<String, BTreeMap<u32, bool>> = BTreeMap::new();
    for module in &map.modules {
        let path = module.debug_file.as_ref().unwrap_or(&module.path);
        let unreadable = |error| anyhow!("cannot read the line tables of {}: {error}", path.display());
        let tables = addr2line::Loader::new(path).map_err(unreadable)?;
        let address = |offset: &u64| offset.wrapping_add(module.bias);
        for (index, block) in (module.first_block..).take(module.offsets.len()).enumerate() {
            let function = &map.functions[map.function_of(block)];
            let next = module.offsets.get(index + 1).map_or(u64::MAX, address);
            let rows = tables.find_location_range(address(&module.offsets[index]), next.min(function.end));
            for (_, _, location) in rows.map_err(unreadable)? {
                let Some((file, line @ 1..)) = location.file.zip(location.line) else { continue };
                *files.entry(file.to_owned()).or_default().entry(line).or_default() |= is_seen(block);
            }
        }
    }
    ensure!(!files.is_empty(), "the analyzer has no line tables: build it with -g");
    let mut text = String::new();
    for (file, lines) in files {
        writeln!(text, "SF:{file}")?;
        lines.iter().try_for_each(|(line, is_run)| writeln!(text, "DA:{line},{}", u8::from(*is_run)))?;
        let run = lines.values().filter(|is_run| **is_run).count();
        writeln!(text, "LF:{}\nLH:{run}\nend_of_record", lines.len())?;
    }
    Ok(text)
}
