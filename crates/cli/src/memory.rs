//! The allocator's settings.

/// Has glibc keep freed buffers for the next block of a file. By default it hands them back to the
/// kernel, and faulting them in again is up to a fifth of a command's time. Large arrays stay
/// mapped, so that they grow without a copy.
pub(crate) fn keep_freed_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, bytes) in [
        (libc::M_MMAP_THRESHOLD, 4 << 20),
        (libc::M_TRIM_THRESHOLD, 16 << 20),
        (libc::M_TOP_PAD, 1 << 20),
    ] {
        // SAFETY: `mallopt` takes no pointer, and locks the allocator while it changes it.
        unsafe { libc::mallopt(setting, bytes) };
    }
}
