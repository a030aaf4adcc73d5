//! The requests that the page sends. Each is a call or two on the project.

mod files;
mod labelling;
mod overview;
mod reviewers;

use crate::caller::{self, Caller};
use crate::failure::Answer;
use crate::keeper::Keeper;
use crate::upload;
use anyhow::Result;
use axum::extract::{DefaultBodyLimit, FromRequestParts};
use axum::middleware::from_fn;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use rarefind_project::{Ground, Progress, Project, Refused, Settings, Status};
use serde::Serialize;

/// The bytes in a request that carries no files.
const LIMIT: usize = 2 << 20;

/// How the server is reached.
#[derive(Clone)]
pub(crate) struct Site {
    /// The address that it printed, without the token.
    pub origin: String,
    /// Whether other machines can reach it.
    pub shared: bool,
}

/// Each route has a request in `tests/page/test_blinding.py`, which checks what it gives away.
pub(crate) fn routes(keeper: Keeper, site: Site) -> Router {
    let uploads = Router::new()
        .route("/preview", post(files::preview))
        .route("/create", post(files::create))
        .route("/add", post(files::add))
        .layer(DefaultBodyLimit::max(upload::LIMIT));
    let for_the_lead = Router::new()
        .route("/configure", post(overview::configure))
        .route("/reviewers", get(reviewers::list))
        .route("/invite", post(reviewers::invite))
        .route("/revoke", post(reviewers::revoke))
        .route("/rename", post(reviewers::rename))
        .route("/release", post(reviewers::release))
        .merge(uploads)
        .route_layer(from_fn(caller::lead_only));
    Router::new()
        .route("/session", get(overview::session))
        .route("/state", get(overview::state))
        .route("/methods", get(overview::methods))
        .route("/next", post(labelling::next))
        .route("/decide", post(labelling::decide))
        .route("/undo", post(labelling::undo))
        .route("/edit", post(labelling::edit))
        .route("/separate", post(labelling::separate))
        .route("/record", get(labelling::record))
        .route("/search", post(labelling::search))
        .route("/image", get(files::image))
        .route("/export", get(files::export))
        .merge(for_the_lead)
        .layer(DefaultBodyLimit::max(LIMIT))
        .layer(Extension(site))
        .with_state(keeper)
}

/// A request's way to the project, and who sent it.
struct Call {
    keeper: Keeper,
    caller: Caller,
}

impl FromRequestParts<Keeper> for Call {
    type Rejection = axum::extract::rejection::ExtensionRejection;

    async fn from_request_parts(
        parts: &mut axum::http::request::Parts,
        keeper: &Keeper,
    ) -> Result<Self, Self::Rejection> {
        let Extension(caller) = Extension::from_request_parts(parts, keeper).await?;
        Ok(Self { keeper: keeper.clone(), caller })
    }
}

type Reply<T> = Answer<Json<WithState<T>>>;

impl Call {
    async fn ask<T: Send + 'static>(
        self,
        job: impl FnOnce(&mut Project, &Caller) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let Self { keeper, caller } = self;
        keeper.ask(move |project| job(project, &caller)).await
    }

    /// Answers with what `job` returns and the state after it. The curve is left out, as it grows
    /// with the project and one view alone draws it.
    async fn reply<T: Send + 'static>(
        self,
        job: impl FnOnce(&mut Project, &Caller) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let with_state = |project: &mut Project, caller: &Caller| {
            let answer = job(project, caller)?;
            let mut state = WithState::new(project, caller, answer)?;
            state.status.curve.clear();
            Ok(state)
        };
        self.ask(with_state).await.map(Json)
    }
}

/// An answer with the project's state beside it, which keeps the page in step with other reviewers.
#[derive(Serialize)]
struct WithState<T> {
    /// What a write that follows from this answer gives as `based_on`.
    as_of: i64,
    me: Me,
    settings: Settings,
    status: Status,
    #[serde(flatten)]
    answer: T,
}

#[derive(Serialize)]
struct Me {
    lead: bool,
    #[serde(flatten)]
    progress: Progress,
}

impl<T> WithState<T> {
    fn new(project: &mut Project, caller: &Caller, answer: T) -> Result<Self> {
        // Taken first, since each call below may catch up with a write that `answer` lacks.
        let as_of = project.as_of();
        let me = Me { lead: caller.is_lead, progress: project.progress(&caller.name)? };
        let mut status = project.status()?;
        status.tags = project.tags(&caller.name)?;
        Ok(Self { as_of, me, settings: project.settings()?, status, answer })
    }
}

/// Refuses what would show the opinions on `blinded` records, until the lead has agreed to it.
fn require_consent(has_agreed: bool, blinded: usize, what_happens: &str) -> Result<()> {
    if has_agreed || blinded == 0 {
        return Ok(());
    }
    let records = if blinded == 1 { "1 record".to_owned() } else { format!("{blinded} records") };
    let message = format!(
        "{what_happens} what was said of {records} still under blind screening; a second opinion \
         given after that is no longer blind"
    );
    Err(Refused::new(Ground::Unblinds, message).into())
}
