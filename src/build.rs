//! Digests everything that decides what an index holds, so that no build reads another's index.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// `cargo install` ignores the lock file unless told otherwise, so `Cargo.toml` pins each grammar.
const INPUTS: [&str; 14] = [
    "Cargo.lock",
    "Cargo.toml",
    "datalog/schema.dl",
    "queries",
    "src/extract",
    "src/flow",
    "src/http",
    "src/index",
    "src/lang",
    "src/resolve",
    "src/search/index",
    "src/search/words.rs",
    "src/source",
    "src/store",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // A new saved query changes no index, but must be compiled in.
    println!("cargo::rerun-if-changed=datalog");
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
        digest(Path::new(input), &mut hasher)?;
    }
    println!("cargo::rustc-env=CODALOG_BUILD={:016x}", hasher.finish());
    deepen_main_stack();
    Ok(())
}

/// The main thread has 8 MB of stack on Linux and macOS, and on Windows by default only 1 MB.
fn deepen_main_stack() {
    const BYTES: u32 = 8 << 20;
    let target = |part| env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    match (target("OS").as_str(), target("ENV").as_str()) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{BYTES}"),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{BYTES}"),
        _ => {}
    }
}

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.hash(hasher);
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| digest(entry, hasher))
}
