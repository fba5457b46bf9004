//! `sherlock report --html`, on stored findings.

mod browser;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{Folder, wait_until};
use browser::Browser;

/// It would leave an attribute and any element, run a script, and fetch a file from outside the site.
const MARKUP: &str =
    "\"'></pre></title><script>window.injected=1</script><img src=../../out.png onerror=injected=1>`{{ 7*7 }}`&amp;";

/// A wrong proof of an analyzer that is not installed, or its crash with this message.
fn add_finding(folder: &Folder, id: u64, seed: &str, crash: Option<&str>) {
    let (kind, signature, evidence) = match crash {
        Some(message) => ("crash", message, format!("crash = {}", json!(message))),
        None => ("soundness", "a wrong value", "assertion = '0'\nline = 3\nverdict = 'proved'".into()),
    };
    let record = format!(
        "format = 1\nkind = '{kind}'\nanalyzer = 'gone'\nversion = '1.{}'\nsignature = {}\nlines = {}\nreduced = true\n\
         transformation = 'strengthen'\nadapter = 'gone.toml'\nprogram = 'gone'\noptions = []\nbound = 8\n\
         side_branches = false\n[evidence]\n{evidence}\ninputs = []\nconfirmed_under = []\n[origin]\ncampaign = 'gone'\n\
         seed = {}\nrandom_seed = '7'\niteration = 3\nfound_at = '2026-01-02T03:{:02}:00Z'\n",
        id % 2,
        json!(signature),
        4 + id % 7,
        json!(seed),
        id % 60,
    );
    let program =
        format!("int main(void) {{\n  int name_{id}_; /* {seed} */\n  __VERIFIER_assert(0); //sherlock\n}}\n");
    for (name, text) in [("finding.toml", &record[..]), ("strengthen.c", &program), ("output.txt", signature)] {
        folder.write(&format!("bug_files/{id}/{name}"), text);
    }
}

fn with_findings(count: u64) -> Folder {
    let folder = Folder::new();
    (1..=count).for_each(|id| add_finding(&folder, id, "seed.c", None));
    folder
}

#[test]
fn in_a_browser_a_thousand_findings_are_searched_and_filtered_and_markup_stays_text() {
    let folder = with_findings(999);
    let (seed, message) = (format!("seed{MARKUP}\u{202e}.c"), format!("crash{MARKUP}"));
    add_finding(&folder, 1000, &seed, Some(&message));
    folder.write("bug_files/2/triage.toml", "label = 'duplicate'\nnote = ''\nduplicate_of = 4\n");
    folder.write("bug_files/3/triage.toml", format!("label = 'reported'\nnote = {}\n", json!(MARKUP)));
    let status = json!({"state": "finished", "analyzer": MARKUP, "blocks_seen": 25, "blocks_total": 100,
        "heartbeat_at": 60, "blocks_curve": [[0, 0], [30, 20]]});
    folder.write("campaigns/<b>/status.json", status.to_string());
    folder.sherlock("report --html site --examine 0").exits(0).says("Wrote site/index.html, with 1000 findings.");

    let mut browser = Browser::start();
    let ids = |browser: &mut Browser| browser.texts("#rows .id");
    let is_untouched = "!window.injected && !document.querySelector('img, b, body script')";
    let listed = ids(browser.open(&folder.path("site/index.html")));
    assert_eq!(
        (listed.len(), &listed[..2], &listed[998..]),
        (1000, &["7", "14"].map(String::from)[..], &["1000", "2"].map(String::from)[..])
    );
    assert_eq!(browser.texts(".legend li"), [" gone 1.0: 499 bugs", " gone 1.1: 500 bugs", " <b>: 25% of 100 blocks"]);
    assert_eq!(browser.texts(".note"), [MARKUP]);
    assert_eq!(browser.evaluate(is_untouched), true);

    // From the search, Tab leads through the filters by kind, analyzer, label and standing, and then to Clear.
    assert_eq!(ids(browser.press("/E_77_ WRONG")), ["77"]);
    assert!(ids(browser.press("\tc")).is_empty());
    assert_eq!(browser.texts("#count"), ["No finding matches."]);
    assert_eq!(ids(browser.press("\t\t\t\t\r")).len(), 1000);
    assert_eq!(ids(browser.press("/\t\t\t\ts")), ["2"]);
    assert_eq!(ids(browser.press("\t\r/\t\t\tr")), ["3"]);
    assert_eq!(ids(browser.press("\t\t\r/\t\tgg")).len(), 500);
    assert_eq!(ids(browser.press("/seed\"'><")), ["1000"]);
    assert_eq!(browser.texts("#rows a"), [message.as_str()]);

    browser.press("\t\t\t\t\t\t\r").arrives_at("findings/1000.html");
    let shown_seed = seed.replace('\u{202e}', "\\u{202e}");
    assert_eq!(browser.texts("h1"), [message.as_str()]);
    assert_eq!(browser.texts("#evidence dd")[1].trim(), format!("it crashes: {message}"));
    assert_eq!(browser.texts("#origin code")[0], shown_seed);
    assert_eq!(browser.texts("#program .comment"), [format!("/* {shown_seed} */")]);
    assert_eq!(browser.texts("#program .keyword"), ["int", "void", "int"]);
    assert_eq!(browser.evaluate("document.querySelector('details pre').textContent"), message);
    assert_eq!(browser.evaluate(is_untouched), true);
    let mut background_in = |scheme: &str| {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        browser.call("Emulation.setEmulatedMedia", features);
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    };
    assert_ne!(background_in("light"), background_in("dark"));
    assert_eq!(ids(browser.go_back().arrives_at("index.html")), ["1000"]);

    let (site, requests) = (format!("file://{}/", folder.path("site").display()), "Network.requestWillBeSent");
    let urls = Vec::from_iter(browser.events(requests).iter().map(|it| it["request"]["url"].as_str().unwrap()));
    assert!(urls.len() >= 4 && urls.iter().all(|url| url.starts_with(&site)), "{urls:?}");
    let complaints = [browser.events("Log.entryAdded"), browser.events("Runtime.exceptionThrown")].concat();
    assert!(complaints.is_empty(), "{complaints:?}");
}

#[test]
fn writing_again_removes_stale_pages_and_none_of_the_users_files() {
    let folder = with_findings(3);
    folder.sherlock("report --html site").exits(0);
    folder.write("site/findings/2-annotated.html", folder.read("site/findings/2.html"));
    let own = ["site/notes.txt", "site/findings/3.html", "site/findings/9.html"];
    own.iter().for_each(|name| folder.write(name, "mine"));
    let before = folder.snapshot("site");
    folder.sherlock("report --html site").exits(1).says("site/findings/3.html is not Sherlock's to replace");
    assert_eq!(folder.snapshot("site"), before);

    folder.shell("rm -r bug_files/2 bug_files/3").exits(0);
    folder.sherlock("report --html site").exits(0).says("with 1 finding.");
    assert_eq!(folder.shell("ls site/findings").stdout, "1.html\n2-annotated.html\n3.html\n9.html\n");
    assert_eq!(own.map(|name| folder.read(name)), ["mine"; 3]);
    assert!(!folder.read("site/index.html").contains("2.html"));
}

#[test]
fn the_site_says_what_it_lacks() {
    let folder = with_findings(5);
    folder.write("bug_files/4/finding.toml", "damaged");
    std::fs::remove_file(folder.path("bug_files/5/strengthen.c")).unwrap();
    folder.write("bug_files/1/initial.c", "int main(void) {\n  int name_1_; /* seed.c */\n\n}\n");
    let said = folder.sherlock("report --html site --examine 1").exits(0).says("with 3 findings").stdout;
    let index = folder.read("site/index.html");
    for words in [
        "Finding 4 is left out",
        "Finding 5 is left out",
        "Suspects are missing for finding 1",
        "findings 2, 3: Sherlock was not",
    ] {
        assert!(said.contains(words) && index.contains(words), "no `{words}` in: {said}");
    }
    let page = folder.read("site/findings/1.html");
    assert!(page.contains("the bug was found in it") && page.contains("gone.toml"), "{page}");
}

#[test]
fn an_analyzer_that_hangs_delays_the_site_only_until_the_time_limit_or_ctrl_c() {
    let folder = Folder::of_format_1();
    folder.script("hanging", &format!("touch {}; exec sleep 600", folder.path("started").display()));
    for name in ["bug_files/1/finding.toml", "bug_files/2/finding.toml"] {
        let mut record: toml::Table = folder.read(name).parse().unwrap();
        record["program"] = folder.path("hanging").to_str().unwrap().into();
        folder.write(name, record.to_string());
    }
    let mut run = folder.start("report --html site --examine 1");
    wait_until("the analyzer runs", || folder.path("started").exists());
    assert!(folder.read("site/index.html").contains("still examining"));
    kill_process(Pid::from_child(&run.0), Signal::INT).unwrap();
    assert!(run.0.wait().unwrap().success());
    assert!(folder.read("site/index.html").contains("was interrupted"));
    wait_until("nothing is left", || folder.is_cleared_up());

    folder.sherlock("report --html site --examine 1 --time 0.01").exits(0).says("ran out");
}

#[test]
fn a_page_has_the_releases_that_were_tried_and_those_that_are_stored() {
    let folder = Folder::of_format_1();
    let mut record: toml::Table = folder.read("bug_files/1/finding.toml").parse().unwrap();
    record["program"] = "gone".into();
    let cause = "[cause]\ntitle = 'a cast'\nsymptom = 'wrong-value'\nneeds = []\nsuspects = []\noptions = []\n";
    folder.write("bug_files/1/finding.toml", format!("{record}{cause}mending_releases = ['99.0.0']\n"));
    folder.shell("rm -r bug_files/2").exits(0);
    folder.sherlock("report --html site").exits(0);
    let page = folder.read("site/findings/1.html");
    let (_, older) = page.split_once("<td>99.0.0</td><td><strong>no</strong>").unwrap_or_else(|| panic!("{page}"));
    assert!(older.contains("<strong>yes</strong></td><td>tried for this page"), "{page}");
}

#[test]
fn an_empty_folder_has_a_site_and_bad_arguments_get_an_error() {
    let folder = Folder::new();
    folder.sherlock("report --html a/b").exits(0).says("with 0 findings");
    assert!(folder.read("a/b/index.html").contains("<h1>No bugs found</h1>"));
    folder.sherlock("report --html a/b/index.html").exits(1).says("cannot make the folder");
    folder.sherlock("report").exits(1).says("--html");
    folder.sherlock("report 1 --html site").exits(1).says("cannot be used with");
}
