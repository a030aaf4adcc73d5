//! An error, as the browser gets it: a status and a sentence of plain text.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use rarefind_project::{Ground, Refused};

pub(crate) type Answer<T> = Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    status: StatusCode,
    reason: String,
}

impl Failure {
    pub fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into() }
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match error.downcast_ref::<Refused>().map(|refused| refused.ground) {
            Some(Ground::Invalid) => StatusCode::BAD_REQUEST,
            Some(Ground::Stale) => StatusCode::CONFLICT,
            Some(Ground::Unblinds) => StatusCode::PRECONDITION_REQUIRED,
            None => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, format!("{error:#}"))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, self.reason).into_response()
    }
}
