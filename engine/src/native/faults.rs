//! Builds a replay so that its sanitizers show the fault that is sought.

use std::path::Path;

use anyhow::Result;

use crate::property::{self, Property, Sanitizer, traits};

/// These would speak before AddressSanitizer, and also of addresses that are only computed and never used.
const LEFT_TO_ADDRESS_SANITIZER: &str = "-fno-sanitize=null,bounds,object-size,pointer-overflow,nonnull-attribute";
pub(super) const ASAN_OPTIONS: &str = "handle_segv=1";

pub(super) fn sanitizer_for(sought: Option<Property>) -> Option<Sanitizer> {
    Some(traits(sought?).sanitizer?.0)
}

pub(super) fn compile_flag(sought: Option<Property>) -> Option<&'static str> {
    (sanitizer_for(sought) == Some(Sanitizer::Address)).then_some(LEFT_TO_ADDRESS_SANITIZER)
}

/// Puts the leak check into `folder`, and returns what links it in.
pub(super) fn leak_check(folder: &Path) -> Result<[&'static str; 2]> {
    std::fs::write(folder.join("leaks.c"), include_str!("leaks.c"))?;
    Ok(["leaks.c", "-Wl,--wrap=main,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free"])
}

/// Whether a sanitizer's report is of the program, rather than of the sanitizer's own trouble on this machine.
pub fn blames_the_program(report: &str) -> bool {
    report.contains("runtime error:") || property::reported_in(report).is_some()
}
