//! Generated seeds, in a folder and in a campaign.

use crate::support::{Folder, PLAIN_SEED, wait_until};

#[test]
fn generated_programs_repeat_have_witnesses_and_replace_no_file() {
    let folder = Folder::new();
    folder.sherlock("generate -s 7 -n 10 seeds").exits(0);
    folder.sherlock("generate -s 7 -n 2 --csmith seeds").exits(0);
    folder.sherlock("generate -s 7 -n 2 --diagrams seeds").exits(0);
    let seeds = folder.sherlock("seeds --json seeds").exits(0).json();
    assert_eq!(seeds.as_array().unwrap().iter().filter(|seed| seed["witnessed"] == true).count(), 14, "{seeds}");

    folder.sherlock("generate -s 9 -n 1 again").exits(0);
    assert_eq!(folder.read("again/fuel14-9.c"), folder.read("seeds/fuel14-9.c"));
    folder.sherlock("generate -s 9 -n 1 --fuel 80 again").exits(0);
    assert!(folder.read("again/fuel80-9.c").len() > 2 * folder.read("again/fuel14-9.c").len());
    folder.write("again/fuel14-9.c", "edited");
    folder.sherlock("generate -s 9 -n 1 again").exits(1).says("cannot write again/fuel14-9.c");
    assert_eq!(folder.read("again/fuel14-9.c"), "edited");
}

#[test]
fn a_campaign_takes_turns_between_its_files_and_seeds_that_generate_can_make_again() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let mut run = folder
        .command("-q -t gcc -c -j 1 -b 2 -w 60 --generate --fuel 3 seed.c")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    wait_until("three seeds are visited", || folder.status("gcc")["seeds_visited"].as_u64() > Some(3));
    folder.write("campaigns/gcc/order", "stop");
    run.wait().unwrap();
    let rows = folder.rows();
    assert_eq!(rows[0]["file"], "seed.c");
    let name = &rows.iter().find(|row| row["directory"] == "generated").unwrap()["file"];
    let number = name.trim_start_matches("fuel3-").trim_end_matches(".c");
    folder.sherlock(&format!("generate --fuel 3 -n 1 -s {number} .")).exits(0);
    assert!(folder.path(name).exists());
}

const SCANNER: &str = "long strtol(const char *, char **, int);\nint __VERIFIER_nondet_int(void);\nint main(void) {\n  \
    int base = __VERIFIER_nondet_int() ? 8 : 16;\n  long number = strtol(\"17\", 0, base);\n  return number ?: 1;\n}\n";

#[test]
fn a_focus_on_a_file_gives_programs_like_it_however_it_was_saved() {
    let folder = Folder::new();
    folder.write("clean.c", SCANNER);
    folder.write("windows.c", format!("\u{feff}{}", SCANNER.trim_end().replace('\n', "\r\n")));
    for name in ["clean", "windows"] {
        let ran = folder.sherlock(&format!("generate -s 1 -n 20 --focus {name}.c {name}")).exits(0);
        ran.says(&format!("what {name}.c has: short-conditionals, strtol"));
    }
    folder.sherlock("generate -s 1 -n 20 --focus strtol --focus short-conditionals named").exits(0);
    let mut focused = 0;
    for entry in std::fs::read_dir(folder.path("clean")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let text = folder.read(format!("clean/{name}"));
        assert_eq!(text, folder.read(format!("windows/{name}")));
        assert_eq!(text, folder.read(format!("named/{name}")));
        focused += u32::from(name.ends_with("-focus-short-conditionals+strtol.c") && text.contains("= strtol("));
    }
    assert!((12..20).contains(&focused), "{focused}");
}

#[test]
fn a_focus_that_means_nothing_is_refused_with_the_reason() {
    let folder = Folder::with_seed("int main(void) { return 0; }");
    folder.sherlock("-t gcc --focus floats,stirngs").exits(1).says("did you mean `strings`?").says("bit-fields, ");
    folder.sherlock("-t gcc --focus seed.c").exits(1).says("cannot focus on seed.c: it has no construct");
    folder.sherlock("-t gcc --focus gone.c").exits(1).says("cannot focus on gone.c").says("No such file");
    folder.sherlock("generate --focus . out").exits(1).says("it is a folder");
    folder.sherlock("generate --focus libm --without floats out").exits(1).says("about libm and be without floats");
}

#[test]
fn a_campaign_with_a_focus_visits_its_file_and_mostly_programs_like_it() {
    let folder = Folder::new();
    folder.write("scanner.c", SCANNER);
    folder.write("sherlock.toml", "[[campaign]]\nanalyzer = 'gcc'\nfocus = 'scanner.c'\nfuel = 2\nrandom_seed = 1");
    let mut run = folder.command("run -q -c -j 1 -b 1 -w 60").stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until("six seeds are visited", || folder.status("gcc")["seeds_visited"].as_u64() > Some(6));
    folder.write("campaigns/gcc/order", "stop");
    run.wait().unwrap();
    let rows = folder.rows();
    assert_eq!(rows.iter().find(|row| row["directory"] != "generated").unwrap()["file"], "scanner.c");
    assert!(2 * rows.iter().filter(|row| row["file"].contains("+strtol")).count() >= rows.len(), "{rows:?}");
    assert!(folder.read("campaigns/gcc/log").contains("focusing on what scanner.c has"));
}
