# Sourced by the scripts that build for a browser. Afterwards `cargo` can build for WebAssembly.

WASM_TARGET=wasm32-unknown-unknown
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/teralife
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS='-C target-feature=+simd128'

if [ ! -d "$(rustc --print target-libdir --target $WASM_TARGET)" ]; then
  if [ ! -x "$TOOLS/rust-wasm/bin/cargo" ] && ! rustup target add $WASM_TARGET; then
    command -v micromamba >/dev/null || { echo "Add Rust's $WASM_TARGET target, or install micromamba to fetch one." >&2; exit 1; }
    echo "rustup cannot add the target, so this installs conda-forge's Rust in $TOOLS/rust-wasm." >&2
    micromamba create -y -q -p "$TOOLS/rust-wasm" -c conda-forge rust=1.96.0 rust-std-$WASM_TARGET=1.96.0
  fi
  if [ -x "$TOOLS/rust-wasm/bin/cargo" ]; then
    export PATH=$TOOLS/rust-wasm/bin:$PATH
  fi
fi
# This build may use another compiler than the native build, so the two must not share a target folder.
export CARGO_TARGET_DIR=$PWD/target/web
