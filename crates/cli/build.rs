//! Links the release command statically on GNU/Linux, where the C library allows it.
//!
//! Loading shared libraries takes longer than checking a small model. The usual switch, `+crt-static`, cannot be
//! set for one package, so this script puts linker scripts in the way of the shared libraries that `std` asks for.
//! Set `FOREKNOW_DYNAMIC` to link as usual.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=FOREKNOW_DYNAMIC");
    let var = |name: &str| env::var(name).unwrap_or_default();
    let wanted = var("PROFILE") == "release"
        && var("TARGET") == var("HOST")
        && var("TARGET").ends_with("-linux-gnu")
        && !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && env::var_os("FOREKNOW_DYNAMIC").is_none();
    let folder = PathBuf::from(var("OUT_DIR"));
    if wanted && let Some(flags) = static_flags(&folder).filter(|flags| links(&folder, flags)) {
        flags.iter().for_each(|flag| println!("cargo::rustc-link-arg-bins={flag}"));
    }
}

fn static_flags(folder: &Path) -> Option<Vec<String>> {
    let archives = "GROUP(libc.a libgcc.a libgcc_eh.a)";
    for (name, script) in [("libc.so", archives), ("libgcc_s.so", archives), ("libm.so", "GROUP(libm.a)")] {
        fs::write(folder.join(name), script).ok()?;
    }
    Some(vec!["-static".into(), "-no-pie".into(), format!("-L{}", folder.to_str()?)])
}

/// Whether a small program that needs threads, unwinding and maths links with `flags` and runs.
fn links(folder: &Path, flags: &[String]) -> bool {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    let text = "fn main() { assert!(std::thread::spawn(|| assert!(std::hint::black_box(1_f64).sin() < 0.0)).join().is_err()) }";
    let mut compile = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    compile.arg(&source).arg("-o").arg(&program).args(flags.iter().map(|flag| format!("-Clink-arg={flag}")));
    compile.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    compile.args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split('\x1f').filter(|flag| !flag.is_empty()));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    fs::write(&source, text).is_ok() && succeeds(&mut compile) && succeeds(&mut Command::new(&program))
}
