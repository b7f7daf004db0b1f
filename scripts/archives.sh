#!/usr/bin/env bash
# Builds the archives into target/archives, then unpacks each outside the checkout and counts with it.
#
#   scripts/archives.sh                         Linux on x86-64 and aarch64, and Windows; run this on x86-64 Linux
#   scripts/archives.sh aarch64-apple-darwin    only these targets; one for a Mac needs a Mac
#
# Needs Rust 1.95 with rustup, Python, and Debian's zip, qemu-user, libc6-arm64-cross and what scripts/wine.sh needs.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu x86_64-pc-windows-gnu
checkout=$PWD archives=$PWD/target/archives
version=$(cargo pkgid | sed 's/.*[@#]//')
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# Zig links for any target, and against a glibc that is older than this machine's.
oldest_glibc=2.17
python3 -m venv target/zig
target/zig/bin/pip install --quiet cargo-zigbuild 'ziglang==0.15.*'
export PATH=$PWD/target/zig/bin:$PATH CARGO_PROFILE_RELEASE_STRIP=true
rustup target add "$@"

mkdir -p "$archives"
cargo run --locked --example man_pages -- "$folder/common"
cp -R LICENSE README.md CHANGELOG.md docs "$folder/common"

for target; do
    name=nqueens-$version-$target binary=nqueens
    case $target in
    *-apple-*) build=(build --target "$target") ;;
    *-windows-*) build=(zigbuild --target "$target") binary=nqueens.exe ;;
    # The GPU's libraries have 100,000 pointers in their data. At a fixed address, no start has to adjust those.
    *) build=(zigbuild --target "$target.$oldest_glibc" --config "target.$target.rustflags=['-Crelocation-model=static']") ;;
    esac
    cargo "${build[@]}" --locked --release --features gpu
    cp -R "$folder/common" "$folder/$name"
    cp "target/$target/release/$binary" "$folder/$name"
    (
        cd "$folder"
        if [ $binary = nqueens.exe ]; then
            rm -f "$archives/$name.zip"
            zip -qrm "$archives/$name.zip" "$name"
            unzip -q "$archives/$name.zip"
        else
            tar -czf "$archives/$name.tar.gz" "$name"
            rm -r "$name"
            tar -xf "$archives/$name.tar.gz"
        fi
        # `table` fails on any count that differs from the OEIS.
        case $target in
        *-windows-*) "$checkout/scripts/wine.sh" "$name/$binary" table 0..16 --verify ;;
        aarch64-*-linux-*) qemu-aarch64 -L /usr/aarch64-linux-gnu "$name/$binary" table 0..16 --verify ;;
        *) "$name/$binary" table 0..16 --verify ;;
        esac
    )
done
ls -l "$archives"
