//! The project as a whole: its settings, its progress and what may be chosen for it.

use super::{Call, Reply, Site, WithState, require_consent};
use crate::caller::Caller;
use crate::failure::Answer;
use anyhow::Result;
use axum::{Extension, Json};
use rarefind_core::{Component, Kind, registry, strategy};
use rarefind_project::{DEFAULT_REVIEWER, Methods, Options, Project, needs_budget};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub(super) struct Configure {
    #[serde(default)]
    based_on: i64,
    options: Options,
    #[serde(default)]
    unblind: bool,
}

fn first_paragraph(description: &str) -> Option<&str> {
    description.split("\n\n").next()
}

fn strategy_item(name: &str) -> Result<Value> {
    let table = strategy::builtin(name)?;
    let description = table.get("description").and_then(|it| it.as_str()).unwrap_or_default();
    let description = first_paragraph(description);
    Ok(json!({ "name": name, "description": description, "needs_budget": needs_budget(name) }))
}

fn stopper_item(stopper: &Component) -> Value {
    json!({
        "name": stopper.name,
        "description": first_paragraph(&stopper.description),
        "parameters": stopper.parameters,
    })
}

/// Whether the lead may be one of the reviewers under another name. If they went on as a second
/// person, they would be asked for second opinions on their own records.
fn is_unnamed(project: &mut Project, caller: &Caller) -> Result<bool> {
    let members = project.members()?;
    Ok(caller.is_lead
        && project.name_of(&caller.name)? == DEFAULT_REVIEWER
        && members.iter().all(|it| it.name != DEFAULT_REVIEWER || it.decisions == 0)
        && members.iter().any(|it| it.decisions > 0 && !it.invited))
}

/// What seldom changes while the server runs, and whether there is a project yet.
pub(super) async fn session(
    Call { keeper, caller }: Call,
    Extension(site): Extension<Site>,
) -> Answer<Json<Value>> {
    let session = keeper.at_place(move |place| {
        let strategies = registry::strategies().into_iter().map(|(name, _)| strategy_item(name));
        let stoppers = registry::components(Kind::Stopper).into_iter().map(stopper_item);
        Ok(json!({
            "exists": place.find()?.is_some(),
            "name": place.path().file_name().unwrap_or_default().to_string_lossy(),
            "lead": caller.is_lead,
            "unnamed": place.find()?.map_or(Ok(false), |project| is_unnamed(project, &caller))?,
            "has_text": place.find()?.map_or(Ok(false), Project::has_text)?,
            "shared": site.shared,
            "strategies": strategies.collect::<Result<Vec<_>>>()?,
            "stoppers": stoppers.collect::<Vec<_>>(),
        }))
    });
    session.await.map(Json)
}

pub(super) async fn state(call: Call) -> Reply<()> {
    let state = call.ask(|project, caller| {
        project.refresh()?;
        WithState::new(project, caller, ())
    });
    state.await.map(Json)
}

pub(super) async fn methods(call: Call) -> Answer<Json<Methods>> {
    call.ask(|project, _| project.methods()).await.map(Json)
}

pub(super) async fn configure(call: Call, Json(configure): Json<Configure>) -> Reply<()> {
    let Configure { based_on, options, unblind } = configure;
    call.reply(move |project, lead| {
        if options.double == Some(false) {
            let what_happens = "single screening makes lone opinions final, and shows everyone";
            require_consent(unblind, project.blinded(None)?, what_happens)?;
        }
        project.configure(&lead.name, &Options { based_on: Some(based_on), ..options }).map(drop)
    })
    .await
}
