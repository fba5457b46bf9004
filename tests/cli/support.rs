use std::collections::HashMap;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub const INPUT: &str = "int __VERIFIER_nondet_int(void);\n";

/// Small enough that its first variant asks about every site, and with one that is dead.
pub const PLAIN_SEED: &str = "int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int() & 7;
  if (x > 9)
    x = 0;
  return x;
}
";

/// Clang forgets the conversion, and takes `low` for `wide`.
pub const CAST_SEED: &str = "int __VERIFIER_nondet_int(void);
struct tally { int seen; int total; };
static int twice(int n) { return 2 * n; }
int main(void) {
  struct tally tally = {0, 0};
  for (int i = 0; i < 2; i++)
    tally.total += twice(i);
  int wide = __VERIFIER_nondet_int();
  if (wide < 100 || wide > 200)
    return 0;
  signed char low = wide;
  if (low < 0)
    tally.seen = 1;
  return tally.seen;
}
";

pub struct Folder(TempDir);

/// Kills the run if a test fails.
pub struct Run(pub Child);

impl Drop for Run {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// On standard output or error.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no `{words}` in: {}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.stdin(Stdio::null()).output().unwrap();
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
    }
}

/// Where `make test` puts the tools and releases that the system lacks.
fn users_data() -> PathBuf {
    let usual = std::env::home_dir().unwrap().join(".local/share");
    std::env::var_os("XDG_DATA_HOME").map_or(usual, PathBuf::from).join("sherlock")
}

/// A data folder with the user's tools and none of their releases, which differ from machine to machine.
fn data_without_releases() -> &'static Path {
    static DATA: LazyLock<PathBuf> = LazyLock::new(|| {
        let data = Path::new(env!("CARGO_TARGET_TMPDIR")).join("data");
        std::fs::create_dir_all(data.join("sherlock")).unwrap();
        if !data.join("sherlock/bin").is_symlink() {
            symlink(users_data().join("bin"), data.join("sherlock/bin")).unwrap();
        }
        data
    });
    &DATA
}

/// Where Sherlock would find it. A missing tool fails the test.
pub fn installed(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let mut candidates =
        std::env::split_paths(&path).chain([users_data().join("bin")]).map(|folder| folder.join(program));
    candidates
        .find(|path| path.is_file())
        .unwrap_or_else(|| panic!("{program} is not installed; `make test` installs it"))
}

/// Patient enough for any machine: these tests time nothing.
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let came = (0..12_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    });
    assert!(came, "waited in vain until {what}");
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `seed.c` in it.
    pub fn with_seed(text: &str) -> Self {
        let folder = Self::new();
        folder.write("seed.c", text);
        folder
    }

    /// A copy of the output folder that the first release wrote, with two findings and a pending hit.
    pub fn of_format_1() -> Self {
        let (folder, fixture) = (Self::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1/."));
        finish(Command::new("cp").arg("-R").args([fixture, folder.path("")])).exits(0);
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes the script `./wrapper`, in which `real` runs the real analyzer.
    pub fn wrap(&self, analyzer: &str, body: &str) {
        let real = shell_words::quote(installed(analyzer).to_str().unwrap()).into_owned();
        self.script("wrapper", &format!("real() {{ {real} \"$@\"; }}\n[ -e input.c ] || exec {real} \"$@\"\n{body}"));
    }

    pub fn script(&self, name: &str, body: &str) {
        // Written by a child, so that no thread of ours holds it open while another forks.
        self.write(&format!("{name}.txt"), format!("#!/bin/sh\n{body}\n"));
        self.shell(&format!("cp {name}.txt {name}")).exits(0);
        std::fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sherlock"));
        let words = shell_words::split(line).unwrap();
        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        command.args(&words).current_dir(self.0.path());
        // With a budget, blocks are only counted, and to find them would take the suite minutes in a debugging build.
        if has("-b") && has("-t") && !has("--coverage") && !has("submit") {
            command.args(["--coverage", "off"]);
        }
        command.env("XDG_DATA_HOME", self.data_home());
        command
    }

    /// Its own `data`, once it has one.
    pub fn data_home(&self) -> PathBuf {
        if self.path("data").exists() { self.path("data") } else { data_without_releases().to_owned() }
    }

    /// Gives it the newest release that the user has of `package`, and returns that one's major version.
    pub fn add_newest_release(&self, package: &str) -> u32 {
        let releases = users_data().join("releases").join(package).read_dir().into_iter().flatten().flatten();
        let major = |name: &str| name.split('.').next().unwrap().parse::<u32>().unwrap();
        let newest = releases.max_by_key(|release| major(release.file_name().to_str().unwrap()));
        let newest = newest.unwrap_or_else(|| panic!("no release of {package} is installed; `make test` gets one"));
        let own = self.path("data/sherlock/releases").join(package);
        std::fs::create_dir_all(&own).unwrap();
        symlink(newest.path(), own.join(newest.file_name())).unwrap();
        major(newest.file_name().to_str().unwrap())
    }

    pub fn sherlock(&self, line: &str) -> Ran {
        finish(&mut self.command(line))
    }

    /// Its scratch folders are in `tmp`.
    pub fn start(&self, line: &str) -> Run {
        std::fs::create_dir_all(self.path("tmp")).unwrap();
        let mut command = self.command(line);
        Run(command.env("TMPDIR", self.path("tmp")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// Whether the runs that were started have left no scratch file, and no process.
    pub fn is_cleared_up(&self) -> bool {
        let scratch = self.path("tmp");
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        let is_ours = |environment: Vec<u8>| String::from_utf8_lossy(&environment).contains(scratch.to_str().unwrap());
        scratch.read_dir().unwrap().count() == 0
            && !processes.any(|process| std::fs::read(process.path().join("environ")).is_ok_and(is_ours))
    }

    pub fn count(&self, campaign: &str, key: &str) -> u64 {
        self.status(campaign)[key].as_u64().unwrap_or(0)
    }

    /// Every file below `name`, with its contents.
    pub fn snapshot(&self, name: &str) -> String {
        self.shell(&format!("find {name} | sort && find {name} -type f -exec cksum {{}} + | sort")).exits(0).stdout
    }

    pub fn shell(&self, line: &str) -> Ran {
        finish(Command::new("sh").args(["-c", line]).current_dir(self.0.path()))
    }

    pub fn findings(&self) -> Vec<Value> {
        self.sherlock("summary --all --json").exits(0).json().as_array().unwrap().clone()
    }

    /// Null until the campaign has begun.
    pub fn status(&self, campaign: &str) -> Value {
        let text = std::fs::read(self.path(format!("campaigns/{campaign}/status.json")));
        text.map_or(Value::Null, |text| serde_json::from_slice(&text).unwrap())
    }

    pub fn kinds(&self) -> Vec<String> {
        self.findings().iter().map(|finding| finding["kind"].as_str().unwrap().to_owned()).collect()
    }

    pub fn rows(&self) -> Vec<HashMap<String, String>> {
        csv::Reader::from_path(self.path("out.csv")).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Holds Clang's wrong proof on [`CAST_SEED`] as finding 1.
    pub fn with_clang_finding() -> Self {
        Self::with_clang_finding_in(CAST_SEED)
    }

    pub fn with_clang_finding_in(seed: &str) -> Self {
        let folder = Self::with_seed(seed);
        folder.sherlock("-t clang -o '' -s 1 -b 20 -w 60 seed.c").exits(2);
        folder
    }

    /// As the report promises: under both compilers, the assertion fails and no sanitizer speaks.
    #[track_caller]
    pub fn assert_reproduces(&self, id: u64) {
        for build in
            ["gcc -fsanitize=address,undefined", "clang -fsanitize=address,undefined", "clang -fsanitize=memory"]
        {
            let ran =
                self.shell(&format!("{build} -w bug_files/{id}/reproduce.c -lm && ./a.out; echo $?")).says("Assertion");
            assert_eq!(ran.stdout, "134\n");
            assert!(!ran.stderr.contains("Sanitizer") && !ran.stderr.contains("runtime error"), "{}", ran.stderr);
        }
    }
}
