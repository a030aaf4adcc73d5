//! Files that come in and go out.

use super::labelling::Which;
use super::{Call, require_consent};
use crate::failure::Answer;
use crate::keeper::Keeper;
use crate::upload::{Upload, private_folder};
use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::extract::{Multipart, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use rarefind_formats::ReadOptions;
use rarefind_project::{Added, Draft, Options, Preview, Project, refused};
use serde::{Deserialize, Serialize};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Choices {
    reading: ReadOptions,
    options: Options,
}

async fn receive(form: Multipart) -> Result<(Upload, Choices)> {
    let (upload, choices) = Upload::receive::<Choices>(form).await.map_err(refused)?;
    // It is a path, and a request may not choose a file to be read.
    ensure!(
        choices.reading.vectors.is_none(),
        refused("vectors can only be given on the command line")
    );
    Ok((upload, choices))
}

pub(super) async fn preview(
    State(keeper): State<Keeper>,
    form: Multipart,
) -> Answer<Json<Preview>> {
    let (upload, Choices { reading, options }) = receive(form).await?;
    let preview = keeper.at_place(move |place| {
        let mut preview = match place.find()? {
            Some(project) => upload.read(|files| project.preview(files, &reading))?,
            None => upload.read(|files| Draft::read_for(options.goal, files, &reading))?.preview(),
        };
        upload.shorten(&mut preview.notes);
        if let Some(added) = &mut preview.added {
            upload.shorten(&mut added.notes);
        }
        Ok(preview)
    });
    preview.await.map(Json)
}

pub(super) async fn create(State(keeper): State<Keeper>, form: Multipart) -> Answer<Json<Added>> {
    let (upload, Choices { reading, options }) = receive(form).await?;
    let added = keeper.at_place(move |place| {
        let (project, mut added) =
            upload.read(|files| Project::create(place.path(), files, &reading, &options))?;
        place.keep(project);
        upload.shorten(&mut added.notes);
        Ok(added)
    });
    added.await.map(Json)
}

pub(super) async fn add(State(keeper): State<Keeper>, form: Multipart) -> Answer<Json<Added>> {
    let (upload, Choices { reading, .. }) = receive(form).await?;
    let added = keeper.ask(move |project| {
        let mut added = upload.read(|files| project.add(files, &reading))?;
        upload.shorten(&mut added.notes);
        Ok(added)
    });
    added.await.map(Json)
}

/// A request names a row, never a path.
pub(super) async fn image(
    call: Call,
    Query(Which { row }): Query<Which>,
) -> Answer<impl IntoResponse> {
    let image = call.ask(move |project, caller| {
        let name = project
            .record(&caller.name, row)?
            .image
            .ok_or_else(|| refused("the record names no image"))?;
        crate::image::read(project.path().parent().context("the project has no folder")?, &name)
            .map_err(refused)
    });
    image.await.map(|(media_type, bytes)| ([(header::CONTENT_TYPE, media_type)], bytes))
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Csv,
    Tsv,
    Xlsx,
    Parquet,
    Ris,
    Bib,
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Deserialize)]
pub(super) struct Export {
    format: Format,
    /// Only the caller's own decisions, which is all that anyone but the lead gets.
    #[serde(default)]
    own: bool,
    #[serde(default)]
    unblind: bool,
}

pub(super) async fn export(
    call: Call,
    Query(Export { format, own, unblind }): Query<Export>,
) -> Answer<impl IntoResponse> {
    let disposition = format!("attachment; filename=export.{format}");
    let bytes = call.ask(move |project, caller| {
        let folder = private_folder()?;
        let file = folder.path().join(format!("export.{format}"));
        if own || !caller.is_lead {
            project.export_own(&caller.name, &file)?;
        } else {
            let blinded = project.blinded(Some(&caller.name))?;
            require_consent(unblind, blinded, "the full export shows you")?;
            project.export(&file)?;
            if blinded > 0 {
                project.unblind(&caller.name)?;
            }
        }
        Ok(std::fs::read(file)?)
    });
    Ok(([(header::CONTENT_DISPOSITION, disposition)], bytes.await?))
}
