//! Keeping a server's memory close to what it uses.

/// Left to itself, glibc has eight heaps a core, and keeps as much in each as the largest count or
/// model there ever took. Call this before any thread starts.
pub fn keep_memory_small() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    {
        use std::thread;
        use std::time::Duration;

        use nix::libc::{M_ARENA_MAX, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, malloc_trim, mallopt};

        let cores = thread::available_parallelism().map_or(1, usize::from);
        // SAFETY: `mallopt` takes two integers and holds the allocator's lock. If it fails, nothing changes.
        unsafe {
            mallopt(M_ARENA_MAX, cores as i32);
            mallopt(M_MMAP_THRESHOLD, 1 << 20);
            mallopt(M_TRIM_THRESHOLD, 2 << 20);
        }
        // Only a heap's end is given back by itself, and a crowd's connections lie all over it.
        thread::spawn(|| {
            loop {
                thread::sleep(Duration::from_secs(1));
                // SAFETY: `malloc_trim` holds the allocator's locks, and touches only free pages.
                unsafe { malloc_trim(0) };
            }
        });
    }
}
