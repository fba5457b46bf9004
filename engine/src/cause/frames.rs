//! Reads the top of a crash's stack, as glibc, LLVM, GCC, OCaml, Java or GDB prints it.

use std::sync::LazyLock;

use regex::Regex;

/// The function that failed, and its caller.
const NAMED_FRAMES: usize = 2;
/// Without names, the frames that only report the failure cannot be told from those two.
const UNNAMED_FRAMES: usize = 5;

static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"\S*\((?<glibc>[^+()]*)\+0x[0-9a-f]+\) \[0x[0-9a-f]*(?<glibc_address>[0-9a-f]{3})\]",
        r"#\d+ +0x[0-9a-f]*(?<numbered_address>[0-9a-f]{3}) +(?:in )?(?<numbered>(?:\(anonymous namespace\)|[^(])*)",
        r"#\d+  +(?<inlined>[A-Za-z_][^ (]*) \(",
        r"0x[0-9a-f]+ (?<gcc>[A-Za-z_][^(\n]*)",
        r"(?:Raised at|Raised by primitive operation at|Called from) (?<ocaml>[A-Z]\S*)",
        r"at (?<java>[\w.$]+)\(",
    ];
    Regex::new(&format!(r"^\s*(?:{})", forms.join("|"))).unwrap()
});

static REPORTING: LazyLock<Regex> = LazyLock::new(|| {
    let libraries = r"libc\.so|libpthread|libstdc\+\+|libgcc_s|sysdeps/|/nptl/|/stdlib/abort|/assert/|/malloc/";
    let functions = r"(?i:backtrace|stacktrace|signal_?handler|crashrecovery|cleanuponsignal|invariant_violated)|crash_signal|__restore_rt";
    let aborts = r"\b(internal_error|fancy_abort|abort|raise|__assert_fail|llvm_unreachable_internal|Stdlib\.\w+)\b";
    Regex::new(&[libraries, functions, aborts].join("|")).unwrap()
});

/// Innermost first. A frame without a name is the end of its address, which is the same in every run of one build.
pub fn top_frames(output: &str) -> Vec<String> {
    let frames = output.lines().filter(|line| !REPORTING.is_match(line)).filter_map(|line| {
        let found = FRAME.captures(line)?;
        let first_of = |groups: &[&str]| groups.iter().find_map(|group| found.name(group)).map(|it| it.as_str().trim());
        let name = first_of(&["glibc", "numbered", "inlined", "gcc", "ocaml", "java"])
            .filter(|name| !["", "??"].contains(name));
        name.map(str::to_owned).or_else(|| Some(format!("+{}", first_of(&["glibc_address", "numbered_address"])?)))
    });
    let mut frames: Vec<String> = frames.collect();
    // A function that calls itself may fail at any depth.
    frames.dedup();
    frames.truncate(if are_named(&frames) { NAMED_FRAMES } else { UNNAMED_FRAMES });
    frames
}

pub fn are_named(frames: &[String]) -> bool {
    frames.len() >= NAMED_FRAMES && frames[..NAMED_FRAMES].iter().all(|frame| !frame.starts_with('+'))
}
