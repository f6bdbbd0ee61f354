//! Runs `foreknow` and NuSMV as whole processes, and takes their CPU time and peak memory from the kernel.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait4::Wait4;

use crate::Outcome;

/// One finished process.
pub(crate) struct Run {
    /// User and system time together, over all threads.
    pub(crate) cpu_seconds: f64,
    pub(crate) wall_seconds: f64,
    pub(crate) peak_megabytes: f64,
    pub(crate) code: Option<i32>,
    pub(crate) output: String,
}

pub(crate) fn run(program: &Path, flags: &[&str], model: &Path) -> Outcome<Run> {
    Ok(run_within(program, flags, model, 1e6)?.ok_or("the process did not end")?)
}

/// Whether NuSMV finds an error in a model, which it does at once if at all.
pub(crate) fn rejects(nusmv: &Path, model: &Path) -> Outcome<bool> {
    Ok(run_within(nusmv, &[], model, 0.5)?.is_some_and(|run| run.code != Some(0)))
}

/// `None` if it had to be stopped.
pub(crate) fn run_within(program: &Path, flags: &[&str], model: &Path, seconds: f64) -> Outcome<Option<Run>> {
    // A child inherits the peak memory of this process, which Linux can be told to forget.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let start = std::time::Instant::now();
    let mut command = Command::new(program);
    command.args(flags).arg(model).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Cargo sets a library path that would slow the start of a dynamically linked peer.
    let mut child = command
        .env_remove("LD_LIBRARY_PATH")
        .spawn()
        .map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    let mut stdout = child.stdout.take().ok_or("the process has no output")?;
    // Its output ends when it does, so waiting for that with a time limit needs no polling.
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned()))
    });
    let Ok(output) = receiver.recv_timeout(std::time::Duration::from_secs_f64(seconds)) else {
        child.kill()?;
        child.wait()?;
        return Ok(None);
    };
    let ended = child.wait4()?;
    Ok(Some(Run {
        cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        wall_seconds: start.elapsed().as_secs_f64(),
        peak_megabytes: ended.rusage.maxrss as f64 / f64::from(1 << 20),
        code: ended.status.code(),
        output: output?,
    }))
}

/// The command to measure: the one in `FOREKNOW`, or else a fresh release build.
pub(crate) fn foreknow() -> Outcome<PathBuf> {
    if let Some(path) = std::env::var_os("FOREKNOW") {
        return Ok(path.into());
    }
    let mut cargo = Command::new(env!("CARGO"));
    if !cargo
        .args(["build", "--release", "--quiet", "-p", "foreknow"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .status()?
        .success()
    {
        return Err("the command did not build".into());
    }
    let own = std::env::current_exe()?;
    let target = own.ancestors().nth(2).ok_or("there is no target folder")?;
    Ok(target.join("release").join("foreknow").with_extension(std::env::consts::EXE_EXTENSION))
}

/// The peer named by `NUSMV`. Says so if there is none.
pub(crate) fn nusmv() -> Option<PathBuf> {
    let path = std::env::var_os("NUSMV").filter(|path| !path.is_empty()).map(PathBuf::from);
    if path.is_none() {
        eprintln!("note: the peer is missing, so there are no ratios; set NUSMV to the path of NuSMV 2.7.0");
    }
    path
}

/// The `.smv` files in or below a folder, in order.
pub(crate) fn models(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut models = foreknow_model::folder::models_in(folder).map_err(|error| error.message())?;
    models.retain(|path| path.extension().is_some_and(|extension| extension == "smv"));
    if models.is_empty() { Err(format!("{} has no .smv files", folder.display()).into()) } else { Ok(models) }
}
