#!/usr/bin/env bash
# Runs the tests on aarch64 (NEON), and the release binary on an x86-64 without AVX, both under qemu-user.
#
# Needs Debian's qemu-user and gcc-aarch64-linux-gnu, and a Rust with the aarch64 standard library, from either of:
#   rustup target add aarch64-unknown-linux-gnu
#   micromamba create -p DIR -c conda-forge rust=1.94 rust-std-aarch64-unknown-linux-gnu=1.94, with DIR/bin on PATH
# It takes about 25 minutes on two cores. Arguments go to the test programs: `--skip on_large_boards` leaves out the
# three slowest tests.
set -euo pipefail
cd "$(dirname "$0")/.."
arm=aarch64-unknown-linux-gnu

# `table` fails on any count that differs from the OEIS, and `check` on any wrong list.
try() {
    "$@" table 0..15 --verify
    "$@" table 16..18 --unique
    "$@" list 12 | "$@" check
}

export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
export CC_aarch64_unknown_linux_gnu=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
# Overflow checks would make emulation far slower, and link-time optimisation the build.
export CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
# The tests in tests/cli start the binary themselves, which qemu-user cannot follow.
cargo test --release --target $arm --lib --bins --test library -- "$@"
cargo build --release --target $arm
qemu-aarch64 "${CARGO_TARGET_DIR:-target}/$arm/release/nqueens" 12 --simd neon
try qemu-aarch64 "${CARGO_TARGET_DIR:-target}/$arm/release/nqueens"

unset QEMU_LD_PREFIX CARGO_PROFILE_RELEASE_LTO CARGO_PROFILE_RELEASE_CODEGEN_UNITS
cargo build --release
try qemu-x86_64 -cpu Nehalem "${CARGO_TARGET_DIR:-target}/release/nqueens"
