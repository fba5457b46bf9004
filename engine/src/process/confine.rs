//! The system calls that a seed may make when it runs natively.
//!
//! An allow-list needs only seccomp, which kernels without Landlock or user namespaces have too.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use anyhow::Result;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// Either way the child can compute, read files and write to its pipes, and nothing else.
#[derive(Clone, Copy, Debug)]
pub enum Confinement {
    SingleProcess,
    /// For the observing harness, which forks once per input and then forbids that to the seed.
    ForkServer,
}

#[rustfmt::skip]
const HARMLESS: &[libc::c_long] = &[
    libc::SYS_execve, libc::SYS_exit, libc::SYS_exit_group,
    libc::SYS_brk, libc::SYS_mmap, libc::SYS_munmap, libc::SYS_mremap, libc::SYS_mprotect, libc::SYS_madvise,
    libc::SYS_read, libc::SYS_pread64, libc::SYS_write, libc::SYS_writev, libc::SYS_lseek, libc::SYS_close,
    libc::SYS_fstat, libc::SYS_newfstatat, libc::SYS_statx, libc::SYS_faccessat, libc::SYS_readlinkat,
    libc::SYS_rt_sigaction, libc::SYS_rt_sigprocmask, libc::SYS_rt_sigreturn, libc::SYS_sigaltstack,
    libc::SYS_set_tid_address, libc::SYS_set_robust_list, libc::SYS_rseq, libc::SYS_futex,
    libc::SYS_getpid, libc::SYS_gettid, libc::SYS_getuid, libc::SYS_getrandom, libc::SYS_personality,
    libc::SYS_sched_yield, libc::SYS_sched_getaffinity, libc::SYS_clock_gettime, libc::SYS_setitimer,
    libc::SYS_seccomp,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const HARMLESS_HERE: &[libc::c_long] = &[
    libc::SYS_arch_prctl, libc::SYS_access, libc::SYS_stat, libc::SYS_readlink, libc::SYS_getrlimit,
];
#[cfg(not(target_arch = "x86_64"))]
const HARMLESS_HERE: &[libc::c_long] = &[];

/// Stands in the filter for the child's process id, which `abort` signals, until that is known.
const OWN_ID: u32 = 0x5e1f_5e1f;

/// The harness passes this to `clone` in an argument that is not used, as no library's `fork` does.
const HARNESS_MARK: u32 = 0x5e1f_f02c;

/// The variable with which the user lets seeds run where they cannot be confined.
pub const ALLOW_UNCONFINED: &str = "SHERLOCK_ALLOW_UNCONFINED";

impl Confinement {
    pub fn is_possible() -> bool {
        // A filter binds only the thread that applies it.
        static IS_POSSIBLE: LazyLock<bool> = LazyLock::new(|| {
            let allows_all =
                seccompiler::sock_filter { code: libc::BPF_RET as u16, jt: 0, jf: 0, k: libc::SECCOMP_RET_ALLOW };
            let trial = std::thread::spawn(move || seccompiler::apply_filter(&[allows_all]).is_ok());
            trial.join().unwrap_or(false)
        });
        *IS_POSSIBLE
    }

    /// Whether seeds run without it, because they must and the user allows that.
    pub fn is_waived() -> bool {
        !Self::is_possible() && std::env::var_os(ALLOW_UNCONFINED).is_some_and(|value| value == "1")
    }

    pub(super) fn filter(self) -> Result<BpfProgram> {
        let always = HARMLESS.iter().chain(HARMLESS_HERE);
        let mut rules: Rules = always.map(|&call| (call, Vec::new())).collect();
        if let Self::ForkServer = self {
            rules.insert(libc::SYS_clone, vec![rule(2, SeccompCmpOp::Eq, HARNESS_MARK)?]);
            rules.insert(libc::SYS_wait4, Vec::new());
        }
        let writing = libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC;
        rules.insert(libc::SYS_openat, without_bits(2, writing)?);
        #[cfg(target_arch = "x86_64")]
        rules.insert(libc::SYS_open, without_bits(1, writing)?);
        // Process 0 is the caller itself.
        rules.insert(libc::SYS_prlimit64, without_bits(0, !0)?);
        rules.insert(libc::SYS_tgkill, vec![rule(0, SeccompCmpOp::Eq, OWN_ID)?]);
        #[cfg(target_arch = "x86_64")]
        return Ok([for_32_bit_calls(&rules)?, compile(rules)?].concat());
        #[cfg(not(target_arch = "x86_64"))]
        compile(rules)
    }
}

type Rules = BTreeMap<libc::c_long, Vec<SeccompRule>>;

/// It kills a process that makes a call of another architecture.
fn compile(rules: Rules) -> Result<BpfProgram> {
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let machine = std::env::consts::ARCH.try_into()?;
    Ok(SeccompFilter::new(rules, refuse, SeccompAction::Allow, machine)?.try_into()?)
}

/// A filter that judges the calls of i386, and passes any other on to what follows it.
#[cfg(target_arch = "x86_64")]
fn for_32_bit_calls(rules: &Rules) -> Result<BpfProgram> {
    use super::confine_32::{ARCHITECTURE, twins_of};
    let twins = rules.iter().flat_map(|(call, rules)| twins_of(*call).iter().map(|twin| (*twin, rules.clone())));
    let mut filter = compile(twins.collect())?;
    // seccompiler knows no i386. Its filters begin by loading the architecture, testing it, and killing.
    let rest = filter.len() - 3;
    filter[1].k = ARCHITECTURE;
    filter[2] = seccompiler::sock_filter { code: (libc::BPF_JMP | libc::BPF_JA) as u16, jt: 0, jf: 0, k: rest as u32 };
    Ok(filter)
}

fn without_bits(argument: u8, bits: i32) -> Result<Vec<SeccompRule>> {
    Ok(vec![rule(argument, SeccompCmpOp::MaskedEq(u64::from(bits as u32)), 0)?])
}

fn rule(argument: u8, test: SeccompCmpOp, value: u32) -> Result<SeccompRule> {
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value.into())?;
    Ok(SeccompRule::new(vec![condition])?)
}

/// Runs in the child, between fork and exec.
pub(super) fn apply(filter: &mut BpfProgram) -> io::Result<()> {
    for instruction in filter.iter_mut().filter(|instruction| instruction.k == OWN_ID) {
        instruction.k = std::process::id();
    }
    // Whoever started Sherlock may have left files open in it. Kernels before 5.11 cannot close them so.
    // SAFETY: takes plain numbers.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
}
