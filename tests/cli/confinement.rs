//! Seeds run natively only where they can be confined, or where the user allows it.

use std::process::Command;

use crate::support::{Folder, PLAIN_SEED, finish};

/// Runs its arguments as a kernel without seccomp filters would.
const WITHOUT_SECCOMP: &str = "#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
  struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_seccomp, 0, 1),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {4, code};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) || execv(words[1], words + 1);
}
";

#[test]
fn where_the_kernel_cannot_confine_a_seed_it_is_not_run_unless_the_user_allows_it() {
    let folder = Folder::new();
    let mark = folder.path("mark");
    folder.write(
        "seed.c",
        format!("#include <fcntl.h>\nint main(void) {{ int file = creat({mark:?}, 0600); return file; }}"),
    );
    folder.write("plain.c", PLAIN_SEED);
    folder.write("kernel.c", WITHOUT_SECCOMP);
    folder.shell("gcc kernel.c -o kernel").exits(0);
    let there = |line: &str| {
        let mut command = Command::new(folder.path("kernel"));
        finish(command.arg(env!("CARGO_BIN_EXE_sherlock")).args(line.split(' ')).current_dir(folder.path("."))).exits(0)
    };
    assert_eq!(folder.sherlock("seeds --allow-unconfined --json seed.c").json()[0]["witnessed"], true);
    assert_eq!(there("seeds --json seed.c").json()[0]["witnessed"], false);
    there("-t cbmc -b 3 -w 60 plain.c").says("cannot confine").says("--allow-unconfined");
    assert!(folder.rows().len() == 3 && !mark.exists());
    assert_eq!(there("seeds --allow-unconfined --json seed.c").json()[0]["witnessed"], true);
    assert!(mark.exists());
}

#[test]
fn a_seed_cannot_write_to_a_file_that_was_left_open_for_sherlock() {
    let folder =
        Folder::with_seed("#include <unistd.h>\nint main(void) { long sent = write(9, \"x\", 1); return sent; }");
    let sherlock = env!("CARGO_BIN_EXE_sherlock");
    assert_eq!(folder.shell(&format!("{sherlock:?} seeds --json seed.c 9>open")).exits(0).json()[0]["witnessed"], true);
    assert_eq!(folder.read("open"), "");
}
