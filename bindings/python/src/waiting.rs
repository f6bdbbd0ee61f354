//! Long work runs on a thread of its own. The caller's thread waits without the GIL, looks for Ctrl-C, and makes the
//! calls into Python that the work asks for.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use foreknow_model::Error;
use pyo3::prelude::*;

const POLL_INTERVAL: Duration = Duration::from_millis(30);

/// A Python function to call with a text, and where its answer is to go.
type Callback<'a> = (&'a Py<PyAny>, String, Sender<String>);

pub(crate) struct Caller<'a>(Sender<Callback<'a>>);

impl<'a> Caller<'a> {
    /// `None` if the function raised, or the wait is over.
    pub(crate) fn call(&self, function: &'a Py<PyAny>, argument: String) -> Option<String> {
        let (reply, answer) = mpsc::channel();
        self.0.send((function, argument, reply)).ok()?;
        answer.recv().ok()
    }
}

/// If Python raises meanwhile, this calls `stop`, waits for the work to end, and raises that.
pub(crate) fn wait<'a, T: Send>(
    py: Python<'_>,
    stop: impl FnOnce(),
    work: impl FnOnce(Caller<'a>) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (callbacks, inbox) = mpsc::channel();
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, || work(Caller(callbacks)))?;
        let inbox = Mutex::new(inbox);
        let serve = || loop {
            match py.detach(|| inbox.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(POLL_INTERVAL)) {
                Ok((function, argument, reply)) => _ = reply.send(function.call1(py, (argument,))?.extract(py)?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
            }
            py.check_signals()?;
        };
        let served = serve().inspect_err(|_| stop());
        drop(inbox);
        let outcome = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        served.and(outcome.map_err(crate::raised))
    })
}
