//! Keeping glibc from wasting a limited address space. It reserves a heap of 64 MiB for each thread that calls
//! `malloc`, and every thread does so as it starts, whatever allocator Rust uses. Only `mallopt` prevents that in a
//! running program. No safe wrapper has that call, and declaring it takes `unsafe`.

#![allow(unsafe_code)]

use nix::libc::{M_ARENA_MAX, c_int};

// SAFETY: this is the signature in malloc.h. The call takes no pointer, and holds the lock of the main heap.
unsafe extern "C" {
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
}

/// Makes the threads that start from now on share the heaps that there are.
pub fn share_heaps() {
    mallopt(M_ARENA_MAX, 1);
}
