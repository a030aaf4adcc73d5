//! Who is asking. The token in the address says so, and nothing else in a request does.

use crate::failure::{Answer, Failure};
use crate::keeper::Keeper;
use crate::link::hash_of;
use crate::token::Token;
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;

/// The author of a request.
#[derive(Clone)]
pub(crate) struct Caller {
    pub name: String,
    /// Whether they have the address that the server printed, rather than a personal link.
    pub is_lead: bool,
}

/// What it takes to recognise a caller.
#[derive(Clone)]
pub(crate) struct Gate {
    pub keeper: Keeper,
    pub token: Token,
    /// The name of whoever has `token`.
    pub lead: String,
}

impl Gate {
    async fn caller(self, token: String) -> Answer<Option<Caller>> {
        if self.token.matches(&token) {
            return Ok(Some(Caller { name: self.lead, is_lead: true }));
        }
        // The log is asked each time, so that a link ends the moment that it is revoked.
        let owner = self.keeper.at_place(move |place| match place.find()? {
            Some(project) => project.owner_of_link(&hash_of(&token)),
            None => Ok(None),
        });
        // What is wrong with the project is not for a stranger to read.
        let unreadable = "the project cannot be read; its lead can see why";
        let owner = (owner.await)
            .map_err(|_| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, unreadable))?;
        Ok(owner.map(|name| Caller { name, is_lead: false }))
    }
}

/// Refuses an address without a token. A cookie would not do: it goes to every port of a host.
pub(crate) async fn identify(
    State(gate): State<Gate>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let mut pairs = request.uri().query().unwrap_or_default().split('&');
    let caller = match pairs.find_map(|pair| pair.strip_prefix("token=")) {
        Some(token) => gate.caller(token.to_owned()).await?,
        None => None,
    };
    let reason = "this address has no token, or an old one; open the address that rarefind \
                  printed, or ask the project's lead for a new link";
    let caller = caller.ok_or_else(|| Failure::new(StatusCode::FORBIDDEN, reason))?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// Refuses everyone but the lead.
pub(crate) async fn lead_only(
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    match caller.is_lead {
        true => Ok(next.run(request).await),
        false => Err(Failure::new(StatusCode::FORBIDDEN, "only the project's lead can do this")),
    }
}
