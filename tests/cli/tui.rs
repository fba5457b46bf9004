//! `sherlock-tui`, with real campaigns behind it.

use rustix::process::{Pid, Signal, kill_process};

use crate::pty::Tui;
use crate::support::{CAST_SEED, Folder, PLAIN_SEED, finish, installed, wait_until};

fn open(folder: &Folder, arguments: &[&str]) -> Tui {
    open_with(folder, (80, 24), arguments, &[])
}

fn open_with(folder: &Folder, size: (u16, u16), arguments: &[&str], variables: &[(&str, &str)]) -> Tui {
    let data = folder.data_home();
    Tui::start(&folder.path(""), size, arguments, &[variables, &[("XDG_DATA_HOME", data.to_str().unwrap())]].concat())
}

/// Its time limit is only there to end it if a test fails.
fn configure(folder: &Folder, analyzer: &str, more: &str) {
    let table =
        format!("analyzer = '{analyzer}'\nseeds = 'seed.c'\noptions = ''\ntimeout = 60\ncontinue = true\n{more}");
    folder.write("sherlock.toml", format!("jobs = 1\ntime = '5m'\n[[campaign]]\n{table}\n"));
}

#[test]
fn a_bug_is_found_and_labelled_and_the_label_is_there_after_detaching() {
    let folder = Folder::with_seed(CAST_SEED);
    configure(&folder, "clang", "");
    let mut tui = open(&folder, &[]);
    tui.shows("1 running").press("2/soundness\r").shows("but it fails");
    tui.press("c").shows("is labelled confirmed").press("nseen on Monday\r").shows("[seen on");
    tui.press("d").ends_saying("Detached");
    drop(tui);

    let before = folder.status("clang");
    wait_until("the campaign goes on", || folder.status("clang")["execs"].as_u64() > before["execs"].as_u64());
    let mut tui = open(&folder, &[]);
    tui.shows("1 running").press("2").shows("confirmed [seen on");
    tui.press("3").shows("seed.c").press("4").shows("new soundness finding");
    tui.press("1p").shows("1 paused").press("p").shows("1 running");
    tui.press("q").shows("Stop 1 campaign and quit? (y/n)").press("n").shows("q quit");
    tui.press("qy").ends_saying("unlabelled");
    let campaigns = folder.sherlock("whatsup --json").json();
    let [only] = &campaigns["campaigns"].as_array().unwrap()[..] else { panic!("{campaigns}") };
    assert_eq!((&only["state"], &only["started_at"]), (&"stopped".into(), &before["started_at"]));
}

#[test]
fn without_a_configuration_it_starts_a_campaign_for_each_analyzer() {
    let folder = Folder::new();
    let mut tui = open(&folder, &[]);
    tui.shows("6 running").press("t");
    for analyzer in ["goto-analyzer", "clang", "gcc", "cbmc", "eva", "cppcheck"] {
        tui.shows(analyzer);
    }
    tui.press("qy").ends_saying("bug");
    folder.sherlock("whatsup").says("0 alive (0 paused), 0 dead, 6 ended");
}

#[test]
fn a_mistake_in_the_file_or_the_form_is_shown_and_can_be_mended() {
    let folder = Folder::with_seed(PLAIN_SEED);
    configure(&folder, "gcc", "bugdet = 3");
    let mut tui = open(&folder, &[]);
    tui.shows("line 9: unknown key `bugdet`");
    configure(&folder, "gcc", "");
    tui.shows("1 running");
    configure(&folder, "gcx", "");
    tui.shows("Going on unchanged: unknown analyzer `gcx`").shows("1 running");

    tui.press("n\tseed\t\t\t5m\t\tsecond\r").shows("cannot read the seed path seed");
    tui.press("\t\t\t\t.c\r").shows("2 running").shows("second: gcc");
    tui.press("x").shows("Stop second? (y/n)").press("y").shows("stopped");
    assert_eq!(folder.status("gcc")["state"], "running");
    tui.press("qy").ends_saying("bug");
}

#[test]
fn the_form_offers_an_installed_release_after_its_analyzer() {
    let folder = Folder::with_seed(PLAIN_SEED);
    let major = folder.add_newest_release("gcc");
    configure(&folder, "gcc", "");
    let mut tui = open_with(&folder, (120, 40), &[], &[]);
    tui.shows("1 running").press("n\x1b[C").shows(&format!("gcc@{major}."));
    tui.press("\tseed.c\t\t\t5m\t\tnewest\r").shows("2 running").shows(&format!("newest: gcc {major}."));
    tui.press("xy").shows("stopped").press("n").shows(&format!("releases/gcc/{major}.")).press("\x03");
    tui.shows("q quit").press("qy").ends_saying("bug");
    let history = |name: &str| folder.status("gcc")[name].as_array().unwrap().len();
    assert_eq!(history("recent_iterations"), history("recent_execs"));
}

#[test]
fn the_form_opens_on_an_analyzer_that_is_installed() {
    let folder = Folder::new();
    folder.write("frama-c", "");
    folder.shell("chmod +x frama-c").exits(0);
    std::fs::create_dir(folder.path("data")).unwrap();
    let mut tui = open_with(&folder, (80, 24), &["--attach"], &[("PATH", folder.path("").to_str().unwrap())]);
    tui.shows("0 running").press("n").shows("Analyzer  eva ").press("gcc").shows("Analyzer  gcc ");
}

#[test]
fn a_key_writes_the_site_and_says_where_it_is() {
    let folder = Folder::new();
    let mut tui = open_with(&folder, (200, 24), &["--attach"], &[]);
    tui.shows("0 running").press("W").shows("into: ./site").press("\r");
    tui.shows(&format!("Wrote {}", folder.path("site/index.html").display()));
    assert!(folder.read("site/index.html").contains("No bugs found"));
    tui.press("Wsite/index.html\r").shows("! cannot make the folder").press("q").ends_saying("No bug");
}

#[test]
fn a_finding_is_rechecked_reported_copied_edited_and_reduced() {
    installed("creduce");
    let folder = Folder::with_clang_finding();
    let editor = "sed -i '1i Dear maintainers,'";
    let mut tui = open_with(&folder, (120, 40), &["--attach"], &[("EDITOR", editor)]);
    tui.shows("0 running").press("2v").shows("Finding 1: the bug is still there.");
    tui.press("w").shows("Wrote ./bug_files/1/draft.md").press("e").shows("Your draft is");
    let draft = folder.read("bug_files/1/draft.md");
    assert!(draft.starts_with("Dear maintainers,\n# [analyzer] Clang") && draft.contains("| cbmc 6"), "{draft}");
    tui.press("y").shows("clipboard").press("w").shows("Replace your draft").press("n");
    let sequence = format!("\x1b]52;c;{}", folder.shell("base64 -w 0 bug_files/1/draft.md").stdout);
    assert!(String::from_utf8_lossy(&tui.seen.0.lock().unwrap().bytes).contains(&sequence));

    tui.press("m").shows("Reducing finding 1").press("m").shows("Stop reducing finding 1");
    tui.press("y").shows("Finding 1").press("q").ends_saying("1 bug");
    folder.sherlock("check clang bug_files/1").exits(0);
    assert_eq!(folder.read("bug_files/1/draft.md"), draft);
}

#[test]
fn it_survives_resizing_honours_no_color_and_restores_the_terminal_on_sigterm() {
    let folder = Folder::new();
    let has_colour = |tui: &Tui| {
        let seen = tui.seen.0.lock().unwrap();
        let cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
        let mut cells = cells.filter_map(|(row, column)| seen.terminal.screen().cell(row, column));
        cells.any(|cell| cell.fgcolor() != vt100::Color::Default || cell.bgcolor() != vt100::Color::Default)
    };
    assert!(has_colour(open(&folder, &["--attach"]).shows("0 running")));
    let mut tui = open_with(&folder, (80, 24), &["--attach"], &[("NO_COLOR", "1")]);
    assert!(!has_colour(tui.shows("0 running")));
    tui.resize(60, 10).shows("The terminal is too small: 60x10").resize(200, 60).shows("verdicts/s");
    kill_process(Pid::from_raw(tui.child.process_id().unwrap() as i32).unwrap(), Signal::TERM).unwrap();
    tui.ends_saying("No bug has been found.");
}

#[test]
fn without_a_terminal_it_says_what_to_use_instead() {
    let folder = Folder::new();
    finish(std::process::Command::new(env!("CARGO_BIN_EXE_sherlock-tui")).current_dir(folder.path("")))
        .exits(1)
        .says("sherlock run --all");
    assert!(!folder.path("campaigns").exists());
}
