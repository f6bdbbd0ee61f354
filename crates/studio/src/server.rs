//! HTTP. Each call of the page is answered on a thread of its own, which is told to stop if the page hangs up.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use foreknow_model::Diagnostic;
use foreknow_source::FileSystem;

use crate::api::Session;
use crate::assets;
use crate::guard::{Guard, Refusal};

const LARGEST_REQUEST: usize = 16 << 20;
/// Pictures have no styles of their own, and the page no inline script, so users' text can never run.
const PAGE_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A replay is one file with its script in it. It runs with no origin, and can ask for nothing.
const REPLAY_POLICY: &str = "sandbox allow-scripts; default-src 'none'; img-src data:; script-src 'unsafe-inline'; \
                             style-src 'unsafe-inline'; frame-ancestors 'self'";

/// A server that is listening, and does not yet answer.
pub struct Studio {
    listener: TcpListener,
    shared: Arc<Shared>,
}

struct Shared {
    guard: Guard,
    session: Session,
}

/// Sets its flag when it is dropped.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn failure(what: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("usage", format!("{what}: {cause}"))
}

impl Studio {
    /// Listens on loopback, at any free port if `port` is 0. The process moves into `folder`, and no file outside that is used.
    pub fn bind(folder: &Path, port: u16) -> Result<Self, Diagnostic> {
        let listening =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) =
            listening.map_err(|error| failure(&format!("cannot listen on port {port}"), error))?;
        let guard = Guard::new(address.port()).map_err(|error| failure("cannot make a token", error))?;
        let entered = std::env::set_current_dir(folder).and_then(|()| FileSystem::confined_to(Path::new(".")));
        let disk = entered.map_err(|error| {
            let name = folder.to_string_lossy();
            Diagnostic::error("unreadable-file", format!("cannot open the folder `{name}`: {error}")).in_file(&name)
        })?;
        Ok(Self { listener, shared: Arc::new(Shared { guard, session: Session::new(disk) }) })
    }

    /// The address of the page. Whoever has it can edit the folder.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.shared.guard.port, self.shared.guard.token)
    }

    /// Answers until the process ends.
    pub fn serve(self) -> Result<(), Diagnostic> {
        let serving = async {
            self.listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            axum::serve(listener, axum::Router::new().fallback(answer).with_state(self.shared)).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_stack_size(8 << 20)
            .max_blocking_threads(32)
            .build();
        runtime.and_then(|runtime| runtime.block_on(serving)).map_err(|error| failure("the server failed", error))
    }
}

fn respond(kind: &str, policy: &str, body: impl IntoResponse) -> Response {
    let headers = [
        (header::CONTENT_TYPE, &*format!("{kind}; charset=utf-8")),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, body).into_response()
}

async fn answer(State(shared): State<Arc<Shared>>, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let absent = (StatusCode::NOT_FOUND, "There is no such page.");
    let path = shared.guard.admit(&head.method, head.uri.path(), &head.headers)?;
    match (&head.method, path.strip_prefix("replay/")) {
        (&Method::GET, Some(number)) => {
            let page = number.parse().ok().and_then(|number| shared.session.games.replay(number)).ok_or(absent)?;
            Ok(respond("text/html", REPLAY_POLICY, page))
        }
        (&Method::GET, None) => assets::find(path).map(|(kind, text)| respond(kind, PAGE_POLICY, text)).ok_or(absent),
        (&Method::POST, _) if path == "api" => {
            let too_large = (StatusCode::PAYLOAD_TOO_LARGE, "The studio takes at most 16 MiB at a time.");
            let body = to_bytes(body, LARGEST_REQUEST).await.map_err(|_| too_large)?;
            let on_drop = StopOnDrop(Arc::default());
            let stop = on_drop.0.clone();
            let reply = tokio::task::spawn_blocking(move || shared.session.answer(&body, &stop)).await;
            let reply = reply.map_err(|_| {
                (StatusCode::INTERNAL_SERVER_ERROR, "The studio failed at this. Its terminal says how.")
            })?;
            Ok(respond("application/json", PAGE_POLICY, reply))
        }
        _ => Err(absent),
    }
}
