//! How the program gets its memory. Under glibc, page faults are otherwise up to half of a command.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, which also asks Linux for huge pages under large arrays, as NumPy does.
pub struct Allocator;

// SAFETY: every call goes to `System` unchanged, and advice changes no byte.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract with us.
        unsafe { advised(System.alloc(layout), layout.size()) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe { advised(System.alloc_zeroed(layout), layout.size()) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe { advised(System.realloc(block, layout, size), size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// # Safety
/// `block` is null, or `System` has just allocated it.
#[inline]
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), expect(unused_variables))]
unsafe fn advised(block: *mut u8, size: usize) -> *mut u8 {
    // A huge page has 2 MiB, of which the last may lie unused.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if size >= 8 << 20 && !block.is_null() {
        // SAFETY: `System` is `malloc`, and every page that the block touches is mapped.
        unsafe {
            // The advice covers the block's whole mapping: one in parts could not grow in place.
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let length = before + libc::malloc_usable_size(block.cast());
            libc::madvise(block.wrapping_sub(before).cast(), length, libc::MADV_HUGEPAGE);
        }
    }
    block
}

/// Has glibc keep freed buffers for the next block of a file, rather than hand them back to the
/// kernel. Large arrays stay mapped, so that they grow without a copy.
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
