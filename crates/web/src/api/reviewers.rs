//! The lead's requests about who takes part.

use super::{Call, Reply, Site, require_consent};
use crate::Link;
use crate::caller::Caller;
use anyhow::Result;
use axum::{Extension, Json};
use rarefind_project::{Member, Project};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub(super) struct Named {
    name: String,
}

#[derive(Deserialize)]
pub(super) struct Rename {
    name: String,
    to: String,
    #[serde(default)]
    merge: bool,
    #[serde(default)]
    unblind: bool,
}

#[derive(Serialize)]
pub(super) struct Team {
    reviewers: Vec<Member>,
    link: Option<Link>,
}

impl Team {
    /// The lead is listed even before they have done anything, so that they can be renamed.
    fn new(project: &mut Project, lead: &Caller) -> Result<Self> {
        let name = project.name_of(&lead.name)?;
        let mut reviewers = project.members()?;
        if reviewers.iter().all(|member| member.name != name) {
            reviewers.insert(0, Member { name, invited: false, decisions: 0, held: 0 });
        }
        Ok(Self { reviewers, link: None })
    }
}

pub(super) async fn list(call: Call) -> Reply<Team> {
    call.reply(Team::new).await
}

pub(super) async fn invite(
    call: Call,
    Extension(site): Extension<Site>,
    Json(Named { name }): Json<Named>,
) -> Reply<Team> {
    call.reply(move |project, lead| {
        let link = Some(Link::new(project, &name, &site.origin)?);
        Ok(Team { link, ..Team::new(project, lead)? })
    })
    .await
}

pub(super) async fn revoke(call: Call, Json(Named { name }): Json<Named>) -> Reply<Team> {
    call.reply(move |project, lead| {
        project.revoke(&name)?;
        Team::new(project, lead)
    })
    .await
}

pub(super) async fn release(call: Call, Json(Named { name }): Json<Named>) -> Reply<Team> {
    call.reply(move |project, lead| {
        project.release(&name)?;
        Team::new(project, lead)
    })
    .await
}

pub(super) async fn rename(call: Call, Json(rename): Json<Rename>) -> Reply<Team> {
    let Rename { name, to, merge, unblind } = rename;
    call.reply(move |project, lead| {
        let own = project.name_of(&lead.name)?;
        let names = [project.name_of(&name)?, project.name_of(&to)?];
        if merge && names.contains(&own) && names[0] != names[1] {
            require_consent(unblind, project.blinded(Some(&own))?, "merging may show you")?;
        }
        // Until the lead has done something, the project does not know that their name is taken.
        project.join(&own)?;
        project.rename(&name, &to, merge)?;
        Team::new(project, lead)
    })
    .await
}
