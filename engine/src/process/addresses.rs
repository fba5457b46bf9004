//! Turns address randomisation off for a child.
//!
//! The sanitizers of Clang 14 and GCC 12 crash at random where the kernel randomises more than 28 bits.

use std::sync::LazyLock;

/// With this, `personality` only returns the current one.
const QUERY: libc::c_ulong = 0xffff_ffff;

/// Holds for the calling thread and for what it executes. Returns whether it was allowed.
pub(super) fn fix() -> bool {
    // SAFETY: both calls take plain numbers.
    unsafe {
        let current = libc::personality(QUERY);
        current >= 0 && libc::personality((current | libc::ADDR_NO_RANDOMIZE) as libc::c_ulong) >= 0
    }
}

/// Docker's default filter refuses it.
pub fn can_fix_addresses() -> bool {
    static IS_ALLOWED: LazyLock<bool> = LazyLock::new(|| std::thread::spawn(fix).join().unwrap_or(false));
    *IS_ALLOWED
}
