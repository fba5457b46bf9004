//! Files as people save them give what clean ones do, and those past a limit a clear refusal.

use crate::support::{Folder, PLAIN_SEED};

/// `text`, whose comment holds an `é`, as various editors write it.
fn as_saved(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let latin_1 = text.chars().map(|letter| letter as u8).collect();
    [text.trim_end().into(), latin_1, windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into()]
}

#[test]
fn seeds_and_their_headers_are_read_in_any_form_under_any_name() {
    let folder = Folder::new();
    let seeds = as_saved(&format!("/* café */\n#include \"the header.h\"\nlimit_t limit;\n{PLAIN_SEED}"));
    let headers = as_saved("// café\ntypedef int limit_t;\n");
    for ((name, seed), header) in ["-rf", "=1+1", "a \"b\" $(c)", "it's\nhere"].iter().zip(seeds).zip(headers) {
        folder.write(&format!("seeds/{name}/{name}.c"), seed);
        folder.write(&format!("seeds/{name}/the header.h"), header);
    }
    folder.shell("ln -s . seeds/loop && ln -s self.c seeds/self.c").exits(0);
    let seeds = folder.sherlock("seeds --json seeds").exits(0).json();
    let read = seeds.as_array().unwrap().iter().map(|seed| (seed["witnessed"].as_bool(), seed["sites"].as_u64()));
    assert_eq!(Vec::from_iter(read), [(Some(true), Some(6)); 4]);

    folder.sherlock("-t gcc -o '' -1 -b 1 -w 60 seeds").exits(0);
    let mut names: Vec<_> = folder.rows().iter().map(|row| row["file"].clone()).collect();
    names.sort();
    assert_eq!(names, ["'-rf.c", "'=1+1.c", "a \"b\" $(c).c", "it's\nhere.c"]);
}

#[test]
fn a_configuration_and_a_diagram_are_read_in_any_form() {
    let folder = Folder::with_seed(PLAIN_SEED);
    for config in as_saved("# café\ntime = '2h'\n[[campaign]]\nanalyzer = 'gcc'\n") {
        folder.write("sherlock.toml", config);
        folder.sherlock("submit --tasks 2 --dry-run").exits(0).says("#SBATCH --time=120\n");
    }
    for diagram in as_saved("2 2 # café\n0 0 -> 1 1\n") {
        folder.write("a.ttd", diagram);
        folder.sherlock("cover --input-file a.ttd --target 1|1").says("Target is reachable");
    }
}

#[test]
fn what_is_past_a_limit_is_refused_with_the_limit() {
    let folder = Folder::new();
    folder.write("deep.c", format!("int main(void) {{ return {}1{}; }}", "(".repeat(100_000), ")".repeat(100_000)));
    folder.write("nested.toml", format!("jobs = {}", "[".repeat(100_000)));
    folder.shell("truncate -s 1G large.c large.ttd large.toml").exits(0);
    for (line, cause) in [
        ("-t gcc deep.c", "nested deeper than the limit of 4000"),
        ("-t gcc large.c", "larger than the limit of 16 MiB"),
        ("cover --input-file large.ttd --target 0|0", "larger than the limit of 16 MiB"),
        ("--config large.toml", "larger than the limit of 4 MiB"),
        ("--config nested.toml", "nested.toml, line 1"),
    ] {
        folder.sherlock(line).exits(1).says(cause);
    }
}
