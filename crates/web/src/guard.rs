//! Which sites may ask, and what a browser may do with the answer.

use crate::failure::Failure;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::net::IpAddr;
use std::sync::Arc;

const HEADERS: [(&str, &str); 5] = [
    // Trusted types with no policy make every assignment of a string to `innerHTML` throw.
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    // The address holds the token, and a DOI link leads to another site.
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// The names by which the server may be called.
pub(crate) struct Hosts {
    /// Whether it listens beyond this machine.
    pub shared: bool,
    pub names: Vec<String>,
}

impl Hosts {
    /// Another site can point a name of its own at this machine, but not a bare address. The port
    /// is free, so that a tunnel works.
    fn allow(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        let known = match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => self.shared || address.is_loopback(),
            Err(_) => name.eq_ignore_ascii_case("localhost"),
        };
        !host.contains('@') && (known || self.names.iter().any(|it| it.eq_ignore_ascii_case(name)))
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
        let host = host.filter(|host| self.allow(host)).ok_or(
            "this host name is not allowed; use the address that rarefind printed, \
             or name it with --host",
        )?;
        let is_ours = |origin: &HeaderValue| {
            let origin = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
            matches!(origin, Some(("http" | "https", name)) if name.eq_ignore_ascii_case(host))
        };
        match headers.get_all(header::ORIGIN).iter().all(is_ours) {
            true => Ok(()),
            false => Err("requests from other sites are not allowed"),
        }
    }
}

/// Refuses other hosts and other sites, and restricts every answer.
pub(crate) async fn site(
    State(hosts): State<Arc<Hosts>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match hosts.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(reason) => Failure::new(StatusCode::FORBIDDEN, reason).into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(hosts: &Hosts, host: &'static str, origin: Option<&'static str>) -> bool {
        let given = [(header::HOST, Some(host)), (header::ORIGIN, origin)];
        let headers = given.map(|(name, value)| Some((name, HeaderValue::from_static(value?))));
        hosts.check(&headers.into_iter().flatten().collect()).is_ok()
    }

    #[test]
    fn only_loopback_names_reach_a_local_server() {
        let hosts = Hosts { shared: false, names: vec![] };
        for host in ["127.0.0.1:1", "localhost", "LOCALHOST:80", "[::1]:9"] {
            assert!(passes(&hosts, host, None), "{host}");
        }
        for host in
            ["", "a.test", "localhost.a.test", "127.0.0.1.a.test", "a@localhost", "192.0.2.1"]
        {
            assert!(!passes(&hosts, host, None), "{host}");
        }
        assert!(hosts.check(&HeaderMap::new()).is_err());
    }

    #[test]
    fn a_shared_server_takes_addresses_and_the_names_given() {
        let hosts = Hosts { shared: true, names: vec!["lab.test".into()] };
        assert!(passes(&hosts, "192.0.2.1:80", None));
        assert!(passes(&hosts, "Lab.test", Some("https://lab.test")));
        assert!(!passes(&hosts, "other.test", None));
    }

    #[test]
    fn the_origin_is_the_host_with_its_port() {
        let hosts = Hosts { shared: false, names: vec![] };
        assert!(passes(&hosts, "localhost:1", Some("http://localhost:1")));
        for origin in ["null", "http://localhost:2", "http://localhost", "file://localhost:1"] {
            assert!(!passes(&hosts, "localhost:1", Some(origin)), "{origin}");
        }
    }
}
