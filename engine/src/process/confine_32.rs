//! The same allow-list for a 32-bit seed, whose system calls have other numbers.
//!
//! The `libc` crate has only this processor's numbers, so these are from the kernel's `syscall_32.tbl`.

/// As `struct seccomp_data` has it.
pub const ARCHITECTURE: u32 = 0x4000_0003;

/// Each call of x86-64, and the calls of i386 that do the same.
const TWINS: &[(libc::c_long, &[libc::c_long])] = &[
    (libc::SYS_exit, &[1]),
    (libc::SYS_exit_group, &[252]),
    (libc::SYS_execve, &[11]),
    (libc::SYS_brk, &[45]),
    (libc::SYS_mmap, &[90, 192]),
    (libc::SYS_munmap, &[91]),
    (libc::SYS_mremap, &[163]),
    (libc::SYS_mprotect, &[125]),
    (libc::SYS_madvise, &[219]),
    (libc::SYS_read, &[3]),
    (libc::SYS_pread64, &[180]),
    (libc::SYS_write, &[4]),
    (libc::SYS_writev, &[146]),
    (libc::SYS_lseek, &[19, 140]),
    (libc::SYS_close, &[6]),
    (libc::SYS_open, &[5]),
    (libc::SYS_openat, &[295]),
    (libc::SYS_stat, &[195]),
    (libc::SYS_fstat, &[197]),
    (libc::SYS_newfstatat, &[300]),
    (libc::SYS_statx, &[383]),
    (libc::SYS_access, &[33]),
    (libc::SYS_faccessat, &[307]),
    (libc::SYS_readlink, &[85]),
    (libc::SYS_readlinkat, &[305]),
    (libc::SYS_rt_sigaction, &[174]),
    (libc::SYS_rt_sigprocmask, &[175]),
    (libc::SYS_rt_sigreturn, &[119, 173]),
    (libc::SYS_sigaltstack, &[186]),
    // `set_thread_area` takes the place of this.
    (libc::SYS_arch_prctl, &[243]),
    (libc::SYS_set_tid_address, &[258]),
    (libc::SYS_set_robust_list, &[311]),
    (libc::SYS_rseq, &[386]),
    (libc::SYS_futex, &[240, 422]),
    (libc::SYS_getpid, &[20]),
    (libc::SYS_gettid, &[224]),
    (libc::SYS_getuid, &[199]),
    (libc::SYS_getrandom, &[355]),
    (libc::SYS_personality, &[136]),
    (libc::SYS_sched_yield, &[158]),
    (libc::SYS_sched_getaffinity, &[242]),
    (libc::SYS_clock_gettime, &[265, 403]),
    (libc::SYS_setitimer, &[104]),
    (libc::SYS_getrlimit, &[191]),
    (libc::SYS_prlimit64, &[340]),
    (libc::SYS_seccomp, &[354]),
    (libc::SYS_tgkill, &[270]),
    (libc::SYS_clone, &[120]),
    (libc::SYS_wait4, &[114]),
];

pub fn twins_of(call: libc::c_long) -> &'static [libc::c_long] {
    TWINS.iter().find(|(own, _)| *own == call).map_or(&[], |(_, twins)| twins)
}
