//! Finds the example files. A package has its own copy, made through the link `samples`; a checkout may lack links.

use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let own = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("samples");
    println!("cargo::rustc-env=EXAMPLES={}", if own.is_dir() { "../samples/" } else { "../../../examples/" });
}
