//! One copy of a game. Threads carry its lines in and out, so that nothing it does can block us past a deadline.
//!
//! On Unix it runs in a process group led by a keeper, which kills the whole group once our end of its pipe closes.
//! So neither it nor its own children outlive us, even if we are killed.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::protocol::{self, VERSION};

const LONGEST_LINE: u64 = 1 << 28;
const KEPT_LINES: usize = 20;
const KEPT_CHARACTERS: usize = 300;
const POLL_INTERVAL: Duration = Duration::from_millis(25);

type Log = Arc<Mutex<VecDeque<String>>>;

pub(super) struct Process {
    child: Child,
    keeper: Option<Child>,
    requests: Option<Sender<String>>,
    /// A message, or a line that looks like one and is not JSON.
    messages: Receiver<Option<Value>>,
    log: Log,
    asked: u64,
}

/// The bounds on a wait.
#[derive(Clone, Copy)]
pub(super) struct WaitLimits<'a> {
    pub(super) timeout: Option<Duration>,
    pub(super) is_interrupted: &'a AtomicBool,
}

#[cfg(unix)]
fn keep(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    let mut keeper = Command::new("/bin/sh");
    keeper.args(["-c", "trap '' INT TERM HUP; read line; kill -s KILL 0"]).process_group(0);
    let keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(keeper.id() as i32);
    Ok(Some(keeper))
}

#[cfg(not(unix))]
fn keep(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

fn listen(stream: impl Read + Send + 'static, log: Log, messages: SyncSender<Option<Value>>) -> io::Result<()> {
    let work = move || {
        let mut stream = BufReader::new(stream);
        let mut bytes = Vec::new();
        while stream.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).is_ok_and(|length| length > 0) {
            let line = String::from_utf8_lossy(&bytes);
            let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
            log.push_back(line.trim_end().chars().take(KEPT_CHARACTERS).collect());
            let extra = log.len().saturating_sub(KEPT_LINES);
            log.drain(..extra);
            drop(log);
            let message = match protocol::message(&line) {
                // Some engines echo their input.
                Some(message) => (message.get("trees").or(message.get("trials")).is_none()).then_some(Some(message)),
                None => (line.trim_start().starts_with('{') && line.contains("\"foreknow\":")).then_some(None),
            };
            if message.is_some_and(|message| messages.send(message).is_err()) {
                break;
            }
            bytes.clear();
        }
    };
    std::thread::Builder::new().spawn(work).map(drop)
}

impl Process {
    /// A program with a slash in its name is looked for from `folder`.
    pub(super) fn start(words: &[String], folder: &Path) -> io::Result<Self> {
        let program = Path::new(&words[0]);
        let mut command =
            Command::new(if program.components().count() > 1 { folder.join(program) } else { program.into() });
        command
            .args(&words[1..])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut keeper = keep(&mut command)?;
        let mut child = command.spawn().inspect_err(|_| {
            if let Some(keeper) = &mut keeper {
                let _ = keeper.wait();
            }
        })?;
        let streams = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let log = Log::default();
        let (requests, queued) = mpsc::channel::<String>();
        let (heard, messages) = mpsc::sync_channel(16);
        let process = Self { child, keeper, requests: Some(requests), messages, log: log.clone(), asked: 0 };
        if let (Some(mut input), Some(output), Some(errors)) = streams {
            listen(output, log.clone(), heard.clone())?;
            listen(errors, log, heard)?;
            std::thread::Builder::new()
                .spawn(move || queued.iter().try_for_each(|line| input.write_all(line.as_bytes())))?;
        }
        Ok(process)
    }

    /// The next message. `awaited` is what to call it.
    pub(super) fn receive(&mut self, awaited: &str, limits: WaitLimits<'_>) -> Result<Value, String> {
        let started = Instant::now();
        let mut ending = None;
        let message = loop {
            match self.messages.recv_timeout(POLL_INTERVAL) {
                Ok(message) => break message.ok_or("it printed a message that is not JSON, or is not on one line")?,
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL_INTERVAL),
                Err(RecvTimeoutError::Timeout) => {}
            }
            // Its last words may still be on their way, so an ending counts from the next poll.
            if let Some(status) = std::mem::replace(&mut ending, self.child.try_wait().ok().flatten()) {
                return Err(format!("it ended ({status}) before {awaited}"));
            } else if limits.is_interrupted.load(Ordering::Relaxed) {
                return Err("it was interrupted".into());
            } else if let Some(timeout) = limits.timeout.filter(|&timeout| started.elapsed() > timeout) {
                return Err(format!(
                    "{} s passed before {awaited}; if it was printed, flush the output",
                    timeout.as_secs_f64()
                ));
            }
        };
        match (&message["foreknow"], &message["error"]) {
            (version, _) if version.as_f64() != Some(VERSION as f64) => {
                Err(format!("it speaks protocol {version}, and this Foreknow speaks {VERSION}"))
            }
            (_, Value::Null) => Ok(message),
            (_, error) => {
                Err(format!("it reported an error: {}", error.as_str().map_or(error.to_string(), str::to_owned)))
            }
        }
    }

    /// Sends an object, and waits for the message with its `id`.
    pub(super) fn ask(&mut self, mut request: Value, limits: WaitLimits<'_>) -> Result<Value, String> {
        self.asked += 1;
        request["foreknow"] = VERSION.into();
        request["id"] = self.asked.into();
        // If it has gone, the wait says so.
        if let Some(requests) = &self.requests {
            let _ = requests.send(format!("{request}\n"));
        }
        let answer = self.receive("its answer", limits)?;
        if answer["id"].as_f64() == Some(self.asked as f64) {
            Ok(answer)
        } else {
            Err(format!("its answer has the `id` {}, and the request had {}", answer["id"], self.asked))
        }
    }

    /// Its last lines, from both its outputs.
    pub(super) fn log(&self) -> Vec<String> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub(super) fn close_input(&mut self) {
        self.requests = None;
    }

    /// Says whether it has ended by the deadline.
    pub(super) fn ends_by(&mut self, deadline: Instant) -> bool {
        while matches!(self.child.try_wait(), Ok(None)) {
            if Instant::now() >= deadline {
                return false;
            }
            std::thread::sleep(POLL_INTERVAL / 5);
        }
        true
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        // Waiting for the keeper closes its pipe.
        if let Some(keeper) = &mut self.keeper {
            let _ = keeper.wait();
        }
        let _ = self.child.wait();
    }
}
