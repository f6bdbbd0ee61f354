//! Who may speak to the server: only a page that was opened from its printed address.

use axum::http::{HeaderMap, Method, StatusCode, header};

pub(crate) struct Guard {
    pub(crate) port: u16,
    pub(crate) token: String,
}

pub(crate) type Refusal = (StatusCode, &'static str);

impl Guard {
    pub(crate) fn new(port: u16) -> Result<Self, getrandom::Error> {
        Ok(Self { port, token: format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?) })
    }

    /// What follows the token in `path`.
    pub(crate) fn admit<'a>(&self, method: &Method, path: &'a str, headers: &HeaderMap) -> Result<&'a str, Refusal> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let is_ours = |host: &&str| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
        };
        // Another name for this machine is how a web page would come to be of the same origin as the studio.
        let host = text(header::HOST)
            .filter(is_ours)
            .ok_or((StatusCode::FORBIDDEN, "The studio does not go by that name."))?;
        if text(header::ORIGIN).map_or(method == Method::POST, |origin| origin.strip_prefix("http://") != Some(host)) {
            return Err((StatusCode::FORBIDDEN, "Only the studio's own page may ask."));
        }
        let (token, rest) = path.trim_start_matches('/').split_once('/').unwrap_or_default();
        // How long this takes does not tell how much of the token was right.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
        let is_right = token.len() == self.token.len() && difference == 0;
        is_right
            .then_some(rest)
            .ok_or((StatusCode::FORBIDDEN, "Open the whole address that `foreknow studio` printed."))
    }
}
