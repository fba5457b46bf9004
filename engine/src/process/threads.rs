//! Threads for work that waits on children.

use std::num::NonZeroUsize;

/// Room for recursion over the deepest syntax tree that the parser lets through.
pub const STACK_SIZE: usize = 64 << 20;

/// As many as the user asked for, or else one for each core.
pub fn worker_count(jobs: Option<NonZeroUsize>) -> usize {
    jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

/// Does `work` on all the items at once, and returns the results in their order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if let [only] = items {
        return vec![work(only)];
    }
    std::thread::scope(|scope| {
        let work = &work;
        let spawn = |item| std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || work(item));
        let threads: Vec<_> = items.iter().map(|item| (item, spawn(item))).collect();
        let results = threads.into_iter().map(|(item, thread)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(item),
        });
        results.collect()
    })
}

/// glibc would keep for each thread the most that it ever needed, which also slows every fork.
pub fn give_back_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: both take plain numbers.
    unsafe {
        // Left to itself, it raises this bound with each large block, and then keeps twice as much at each heap's end.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::malloc_trim(0)
    };
}
