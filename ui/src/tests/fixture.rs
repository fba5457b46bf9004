//! An output folder with made-up campaigns and findings, and an app that looks at it.

use std::path::Path;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Options;
use crate::app::{App, Effect};
use crate::log::OwnLog;

/// So far ahead that the campaigns' heartbeats stay fresh.
const NOW: f64 = 4e9;
pub const ESCAPES: &str = "\x1b[2J\x1b]0;x\x07\u{9b}\u{202e}";

const WRONG_PROOF: &str = "void __VERIFIER_assert(int);
int __VERIFIER_nondet_int(void);
int main(void) {
  int a = __VERIFIER_nondet_int();
  if (a > 100) {
@
  }
}
";

pub struct Fixture {
    pub folder: TempDir,
    pub app: App,
    terminal: Terminal<TestBackend>,
}

pub fn write(out: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(out.join(name).parent().unwrap()).unwrap();
    std::fs::write(out.join(name), text).unwrap();
}

pub fn campaign(out: &Path, name: &str, more: Value) {
    let execs: Vec<u64> = (0..120).map(|second: u64| 20 + (second * name.len() as u64 / 4) % 23).collect();
    let mut status = json!({
        "format": 1, "analyzer": name, "version": "1.0", "state": "running", "random_seed": 7,
        "started_at": NOW - 4000.0, "heartbeat_at": NOW, "active_at": NOW, "timeout_s": 5.0,
        "execs": 123_456, "iterations": 90_000, "verdicts": 2_000_000, "timeouts": 900,
        "seeds_visited": 50, "seeds_total": 72, "sites_asked": 510, "sites_total": 560,
        "analyzer_cpu_s": 3000.0, "other_cpu_s": 600.0,
        "current_seed": "testfiles/casts/sign_extend.c", "current_options": "--first --second 2",
        "yields": {"init": {"iterations": 900, "accepted": 850}, "strengthen": {"iterations": 7000, "accepted": 3000, "hits": 31},
            "weaken": {"iterations": 900, "accepted": 200, "hits": 2}, "weaken-invariant": {"iterations": 800, "accepted": 90}},
        "recent_verdicts": Vec::from_iter(execs.iter().map(|execs| execs * execs)), "recent_execs": execs,
    });
    status.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    write(out, &format!("campaigns/{name}/status.json"), &status.to_string());
}

/// `questions` stand in the initial and in the transformed file, in the place of `@`.
pub fn finding(
    out: &Path,
    id: u64,
    [kind, analyzer, signature]: [&str; 3],
    code: &str,
    questions: [&str; 2],
    evidence: &str,
) {
    let [initial, transformed] = questions.map(|condition| match condition {
        "" => code.replace('@', ""),
        _ => code.replace('@', &format!("    __VERIFIER_assert({condition}); //sherlock")),
    });
    let transformation = if questions[0].is_empty() { "strengthen" } else { "weaken-invariant" };
    let line = code.lines().position(|line| line == "@").map_or(String::new(), |index| format!("line = {}", index + 1));
    let record = format!(
        "format = 1\nkind = '{kind}'\nanalyzer = '{analyzer}'\nversion = '1.0'\nsignature = {}\nlines = {}\nreduced = true\n\
         transformation = '{transformation}'\nadapter = '{analyzer}'\nprogram = '/usr/bin/{analyzer}'\noptions = []\nbound = 8\n\
         side_branches = false\n[evidence]\nassertion = '{}'\n{line}\n{evidence}\n\
         confirmed_under = ['gcc -fsanitize=address,undefined', 'clang -fsanitize=address,undefined']\n\
         [origin]\ncampaign = '{analyzer}'\nseed = 'testfiles/casts/sign_extend.c'\nrandom_seed = '7'\niteration = 3\nfound_at = ''\n",
        json!(signature),
        transformed.lines().count(),
        questions[1],
    );
    let command = format!("cd -- \"$(dirname -- \"$0\")\" || exit\n/usr/bin/{analyzer} \"${{1:-input.c}}\" --verify\n");
    for (name, text) in [
        ("finding.toml", &record[..]),
        ("initial.c", &initial),
        (&format!("{transformation}.c"), &transformed),
        ("command", &command),
        ("output.txt", "Checking assertions\nline 5 question: SUCCESS\n"),
        ("report.md", &format!("# Report {id}\n")),
    ] {
        write(out, &format!("bug_files/{id}/{name}"), text);
    }
}

pub fn wrong_proof(out: &Path, id: u64, signature: &str, code: &str) {
    finding(
        out,
        id,
        ["soundness", "clang", signature],
        code,
        ["", "(char)a > 100"],
        "verdict = 'proved'\ninputs = [['256']]",
    );
}

fn fill(out: &Path) {
    campaign(
        out,
        "clang",
        json!({"bugs": 1, "bugs_by_kind": {"soundness": 1}, "last_find_at": NOW - 75.0, "pending": 2,
            "blocks_seen": 15_600, "blocks_total": 36_000,
            "blocks_curve": [[0, 0], [1, 9000], [300, 12_000], [900, 14_000], [2000, 15_000], [3500, 15_600], [4000, 15_600]]}),
    );
    campaign(
        out,
        "cbmc",
        json!({"timeouts": 60_000, "bugs": 1, "bugs_by_kind": {"crash": 1}, "last_find_at": NOW - 3700.0}),
    );
    campaign(
        out,
        "gcc",
        json!({"state": "paused", "bugs": 1, "bugs_by_kind": {"precision": 1}, "last_find_at": NOW - 900.0}),
    );
    campaign(out, "eva", json!({"state": "failed", "problem": "no usable seed: a.c: it does not compile"}));
    let contradiction = "initial_verdict = 'proved'\nverdict = 'unknown'\ninputs = []";
    finding(
        out,
        1,
        ["precision", "gcc", "a weaker assertion, a loop"],
        WRONG_PROOF,
        ["a > 100", "a > 7"],
        contradiction,
    );
    wrong_proof(out, 2, "an integer conversion", WRONG_PROOF);
    finding(
        out,
        3,
        ["crash", "cbmc", "killed by SIGSEGV"],
        "int main(void) {\n  return 0;\n}\n",
        ["", ""],
        "crash = 'killed by SIGSEGV'\ninputs = []",
    );
    finding(
        out,
        4,
        ["imprecision", "eva", "another question, a loop"],
        WRONG_PROOF,
        ["a > 100", "a > 7"],
        contradiction,
    );
    write(out, "bug_files/3/triage.toml", "format = 1\nlabel = 'reported'\nnote = 'issue 12'\n");
    write(out, "campaigns/clang/hits.json", r#"{"format":1,"hits":{"2":31}}"#);
    let seeds = json!({"format": 1, "seeds": [
        {"path": "testfiles/casts/sign_extend.c", "usable": true, "sites": 11, "sites_asked": 9, "execs": 480, "hits": 31},
        {"path": "mine/broken.c", "usable": false, "remark": "it does not compile: gcc: seed.c:3:1: error: expected ';'"},
        {"path": "mine/sorting.c", "usable": true, "sites": 40, "sites_asked": 40, "execs": 80, "remark": "no witnesses: it uses `qsort`"},
    ]});
    write(out, "campaigns/clang/seeds.json", &seeds.to_string());
    write(out, "campaigns/cbmc/log", "2030-01-02T03:04:06.000000Z  INFO testing cbmc 1.0 on 72 seeds, with -s 7\n");
    let log = "2030-01-02T03:04:05.000000Z  INFO testing clang 1.0 on 72 seeds, with -s 7\n\
               2030-01-02T03:05:00.000000Z  WARN skipped mine/broken.c: it does not compile: gcc: seed.c:3:1: error: expected ';'\n";
    write(out, "campaigns/clang/log", log);
}

impl Fixture {
    pub fn new(width: u16, height: u16) -> Self {
        Self::with(width, height, |_| {})
    }

    pub fn with(width: u16, height: u16, add: impl FnOnce(&Path)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fill(folder.path());
        add(folder.path());
        let sherlock = folder.path().join("sherlock");
        let options = Options { out: folder.path().into(), only_attach: true, ..Options::new(sherlock) };
        let app = App::open(options, OwnLog::default(), || NOW).unwrap();
        Self { folder, app, terminal: Terminal::new(TestBackend::new(width, height)).unwrap() }
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.terminal.backend_mut().resize(width, height);
    }

    /// As a user would, it sees a frame before each event.
    pub fn send(&mut self, event: Event) -> Option<Effect> {
        self.buffer();
        self.app.take(&event)
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                other => KeyCode::Char(other),
            };
            self.send(Event::Key(code.into()));
        }
        self
    }

    /// At the first place that shows `words`.
    pub fn mouse(&mut self, kind: MouseEventKind, words: &str) -> &mut Self {
        let screen = self.screen();
        let mut lines = screen.lines().enumerate();
        let (row, column) =
            lines.find_map(|(row, line)| Some((row, line[..line.find(words)?].chars().count()))).unwrap();
        self.send(Event::Mouse(MouseEvent {
            kind,
            column: column as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        }));
        self
    }

    pub fn buffer(&mut self) -> Buffer {
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap().buffer.clone()
    }

    pub fn screen(&mut self) -> String {
        let buffer = self.buffer();
        let rows = buffer.content.chunks(buffer.area.width.max(1).into());
        let text: String = rows
            .map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n")
            .collect();
        // The same screen, however long the temporary folder's path is.
        let out = self.folder.path().to_str().unwrap();
        (1..10).fold(text, |text, id| {
            let (long, short) = (format!("{out}/bug_files/{id}"), format!("bug_files/{id}"));
            text.replace(&long, &format!("{short:0$}", long.len()))
        })
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(words), "no `{words}` in:\n{screen}");
        self
    }

    /// Waits for a helper to end.
    #[track_caller]
    pub fn comes_to_show(&mut self, words: &str) -> &mut Self {
        for _ in 0..6000 {
            if self.app.tick() && self.screen().contains(words) {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        self.shows(words)
    }

    #[track_caller]
    pub fn lacks(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(words), "`{words}` in:\n{screen}");
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }
}
