# Sourced by the cross-builds. It makes a copy of the machine's Rust that builds its own standard
# library, since rustup may have none for the target. It needs micromamba.

scratch="${CODALOG_CROSS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/codalog-cross}"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$scratch/target}"

if [ ! -d "$scratch/rust/lib/rustlib/src" ]; then
    version=$(rustc --version | cut -d ' ' -f 2)
    micromamba create --yes --quiet --prefix "$scratch/env" --channel conda-forge "rust-src=$version"
    mkdir -p "$scratch/rust"
    cp -a "$(rustc --print sysroot)"/{bin,lib} "$scratch/rust"
    cp -a "$scratch/env/lib/rustlib/src" "$scratch/rust/lib/rustlib"
fi
export PATH="$scratch/rust/bin:$PATH" RUSTC_BOOTSTRAP=1

# Runs a command of Cargo for a target, without optimising anything.
cross() {
    cargo "$1" --target "$2" -Zbuild-std=std,panic_unwind --bin codalog \
        --config 'profile.dev.package."*".opt-level=0' \
        --config profile.dev.package.gemm-common.opt-level=0 \
        --config profile.dev.package.gemm-f32.opt-level=0 "${@:3}"
}
