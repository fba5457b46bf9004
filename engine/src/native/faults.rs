//! Builds a replay so that it shows memory faults, and names the one that it reports.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::RegexSet;
use sherlock_config::adapter::Fault;

/// These would speak first, and also of addresses that are only computed and never used.
pub(super) const COMPILE_FLAG: &str = "-fno-sanitize=null,bounds,object-size,pointer-overflow,nonnull-attribute";
pub(super) const ASAN_OPTIONS: &str = "handle_segv=1";

/// Puts the leak check into `folder`, and returns what links it in.
pub(super) fn leak_check(folder: &Path) -> Result<[&'static str; 2]> {
    std::fs::write(folder.join("leaks.c"), include_str!("leaks.c"))?;
    Ok(["leaks.c", "-Wl,--wrap=main,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free"])
}

/// `report` is the first line of a sanitizer's.
pub(super) fn named_by(report: &str) -> Option<Fault> {
    const SIGNS: [(&str, Fault); 5] = [
        ("AddressSanitizer: heap-use-after-free", Fault::UseAfterFree),
        ("AddressSanitizer: attempting double-free", Fault::DoubleFree),
        ("AddressSanitizer: SEGV on unknown address 0x0{9}[0-9a-f]{3} ", Fault::NullAccess),
        (r"AddressSanitizer: \S+-buffer-(over|under)flow", Fault::OutOfBounds),
        ("^Sanitizer: lost block", Fault::Leak),
    ];
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(SIGNS.map(|sign| sign.0)).unwrap());
    PATTERNS.matches(report).iter().next().map(|index| SIGNS[index].1)
}

/// Whether a sanitizer's report is of the program, rather than of the sanitizer's own trouble on this machine.
pub fn blames_the_program(report: &str) -> bool {
    report.contains("runtime error:") || report.contains("use-of-uninitialized-value") || named_by(report).is_some()
}
