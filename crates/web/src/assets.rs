//! The page's files, compiled in.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse};

macro_rules! embed {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../assets/", $name)))),+] };
}

const FILES: &[(&str, &str)] = embed![
    "api.js",
    "dom.js",
    "header.js",
    "icon.svg",
    "keys.js",
    "main.js",
    "merging.js",
    "navigation.js",
    "record/article.js",
    "record/aside.js",
    "record/choices.js",
    "record/desk.js",
    "record/highlight.js",
    "record/picture.js",
    "record/undo.js",
    "saving.js",
    "standings.js",
    "state.js",
    "styles/base.css",
    "styles/forms.css",
    "styles/frame.css",
    "styles/lists.css",
    "styles/progress.css",
    "styles/record.css",
    "trouble.js",
    "typing.js",
    "unblinding.js",
    "views/adding.js",
    "views/columns.js",
    "views/conflicts.js",
    "views/curve.js",
    "views/files.js",
    "views/intake.js",
    "views/preview.js",
    "views/progress.js",
    "views/quality.js",
    "views/reading.js",
    "views/record.js",
    "views/records.js",
    "views/results.js",
    "views/screen.js",
    "views/settings.js",
    "views/shares.js",
    "views/start.js",
    "views/team.js",
    "words.js",
];

pub(crate) async fn index() -> Html<&'static str> {
    Html(include_str!("../assets/index.html"))
}

pub(crate) async fn file(Path(name): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let (_, text) = FILES.iter().find(|(known, _)| *known == name).ok_or(StatusCode::NOT_FOUND)?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(header::CONTENT_TYPE, media_type)], *text))
}
