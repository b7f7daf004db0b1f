#!/usr/bin/env bash
# Runs the tests where this machine can only emulate them. Without a first argument, it runs all three:
#
#   aarch64    NEON, under qemu-user; needs Debian's qemu-user and gcc-aarch64-linux-gnu
#   nehalem    the release binary on an x86-64 without AVX, under qemu-user
#   windows    under Wine; needs what scripts/wine.sh needs
#
# Each takes up to 20 minutes on two cores. Further arguments go to the test programs: `--skip on_large_boards` leaves
# out the three slowest tests.
set -euo pipefail
cd "$(dirname "$0")/.."
built=$(realpath -m "${CARGO_TARGET_DIR:-target}")

# `table` fails on any count that differs from the OEIS, and `check` on any wrong list.
try() {
    "$@" table 0..15 --verify
    "$@" table 16..18 --unique
    "$@" list 12 | "$@" check
}

aarch64() (
    target=aarch64-unknown-linux-gnu
    rustup target add $target
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu CC_aarch64_unknown_linux_gnu=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
    # Overflow checks would make emulation far slower, and link-time optimisation the build.
    export CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
    # The tests in tests/cli start the binary themselves, which qemu-user cannot follow.
    cargo test --release --target $target --lib --test library -- "$@"
    cargo build --release --target $target
    qemu-aarch64 "$built/$target/release/nqueens" 12 --simd neon
    try qemu-aarch64 "$built/$target/release/nqueens"
)

nehalem() {
    cargo build --release
    try qemu-x86_64 -cpu Nehalem "$built/release/nqueens"
}

windows() (
    target=x86_64-pc-windows-gnu wine=$PWD/scripts/wine.sh
    rustup target add $target
    # insta would ask cargo for this folder, and there is no cargo under Wine.
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$wine INSTA_WORKSPACE_ROOT=$PWD
    # Wine takes long to start a process, and the generated lists start one each.
    NQUEENS_SEEDS=100 cargo test --no-fail-fast --target $target --lib --test library --test cli --test memory -- "$@"

    # Wine turns SIGINT into Ctrl-C. cmd must then take the printed command as it stands, whatever the file is called.
    folder=$(mktemp -d)
    trap 'rm -r "$folder"' EXIT
    cd "$folder"
    cp "$built/$target/debug/nqueens.exe" .
    status=0
    PROMPT=cmd timeout --preserve-status -s INT 4 "$wine" nqueens.exe 22 --shard 1/6 --checkpoint "a&b's 100%" 2>log || status=$?
    cat log
    [ $status = 130 ]
    # A batch file has other rules for % than a prompt has, so the command is typed.
    tail -n 1 log | "$wine" cmd 2>&1 | tee resumed
    grep -q 'resuming at' resumed
    grep -q 'shard 1/6 of n=22 is finished' resumed
)

case ${1:-} in
aarch64 | nehalem | windows) "$@" ;;
*) for system in aarch64 nehalem windows; do $system "$@"; done ;;
esac
