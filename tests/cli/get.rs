//! `sherlock get`, when things go wrong. `make test` itself gets real releases.

use std::net::TcpListener;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, PLAIN_SEED, Run, finish, installed, wait_until};

const DATA: &str = "the user's data";

/// With a micromamba that has two releases, which are the system's gcc. It stalls half way while `stall` exists.
fn with_a_channel() -> Folder {
    let folder = Folder::with_seed(PLAIN_SEED);
    let archive = |version: &str| format!(r#"{{"version": "{version}", "fn": "gcc.conda", "size": 9}}"#);
    let list = format!(r#"{{"result": {{"pkgs": [{}, {}]}}}}"#, archive("98.1.0"), archive("99.2.0"));
    let gcc = format!("[ \"$1\" = -dumpfullversion ] && exec echo 99.2.0\nexec {:?} \"$@\"", installed("gcc"));
    folder.script("gcc", &gcc);
    let (stall, stalled, gcc) = (folder.path("stall"), folder.path("stalled"), folder.path("gcc"));
    let body = format!(
        r#"case "$*" in
  search*) echo '{list}'; exit ;;
  info*) echo '{{}}'; exit ;;
  *--dry-run*) echo '{{"actions": {{}}}}'; exit ;;
esac
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cp {gcc:?} "$2/bin"
while [ -e {stall:?} ]; do touch {stalled:?}; sleep 0.1; done"#
    );
    folder.script("bin/micromamba", &body);
    folder
}

fn command(folder: &Folder, line: &str) -> Command {
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = folder.command(line);
    command.env("PATH", path).env("XDG_DATA_HOME", folder.path(DATA));
    command
}

#[test]
fn a_release_is_installed_once_listed_and_tested() {
    let folder = with_a_channel();
    let sherlock = |line: &str| finish(&mut command(&folder, line));
    sherlock("get gcc@7").exits(1).says("the known versions are 98.1.0, 99.2.0");
    sherlock("get gcc@98").exits(1).says("the package holds version 99.2.0 instead");
    sherlock("get gcc").exits(0).says("gcc 99.2.0 is now installed");
    sherlock("get gcc@99").exits(0).says("was installed already");
    sherlock("get eva").exits(1).says("has releases only of");

    let list = sherlock("get --json").exits(0).json();
    let gcc = list.as_array().unwrap().iter().find(|releases| releases["analyzer"] == "gcc").unwrap();
    assert_eq!(gcc["installed"], serde_json::json!(["99.2.0"]));
    assert_eq!(gcc["available"], serde_json::json!(["98.1.0", "99.2.0"]));
    folder.script("bin/micromamba", "exit 1");
    sherlock("get gcc").exits(0).says("there may be a newer gcc than 99.2.0");
    sherlock("-t gcc@99 -o '' -b 1 -w 60 seed.c").exits(0);
    assert_eq!(folder.status("gcc@99")["version"], "99.2.0");
}

#[test]
fn an_interrupted_download_leaves_no_half_build() {
    let folder = with_a_channel();
    folder.write("stall", "");
    for signal in [Signal::KILL, Signal::INT] {
        let mut run = Run(command(&folder, "get gcc").stderr(std::process::Stdio::null()).spawn().unwrap());
        wait_until("the download is under way", || std::fs::remove_file(folder.path("stalled")).is_ok());
        kill_process(Pid::from_child(&run.0), signal).unwrap();
        assert!(!run.0.wait().unwrap().success());
        finish(&mut command(&folder, "-t gcc@99 seed.c")).exits(1).says("gcc@99 is not installed");
        let _ = std::fs::remove_file(folder.path("stalled"));
    }
    // What the kill left has gone with the second try.
    assert_eq!(folder.shell(&format!("cd \"{DATA}\" && find . -name gcc")).exits(0).stdout, "");
    std::fs::remove_file(folder.path("stall")).unwrap();
    finish(&mut command(&folder, "get gcc")).exits(0).says("is now installed");
}

#[test]
fn without_a_network_it_says_so() {
    installed("micromamba");
    let (folder, mirror) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = mirror.local_addr().unwrap();
    // The only mirror that it knows of hangs up on everyone.
    std::thread::spawn(move || mirror.incoming().for_each(drop));
    let settings =
        format!("mirrored_channels:\n  conda-forge: [http://{address}/conda-forge]\nremote_max_retries: 0\n");
    folder.write("mambarc", settings);
    let mut get = command(&folder, "get clang@23");
    get.env("MAMBARC", folder.path("mambarc")).env("CONDA_PKGS_DIRS", folder.path("cache"));
    finish(&mut get).exits(1).says("cannot get conda-forge's list of clang releases; is the network up?");
    assert!(!folder.path(DATA).join("sherlock/releases/clang").exists());
}
