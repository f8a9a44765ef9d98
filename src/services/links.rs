//! The addresses that workers are given.

use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Actor, App, Result};
use crate::config::DEFAULT_BIND;
use crate::domain::link::{Link, Platform};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::store;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct EntryLink {
    pub url: String,
    pub key: String,
    pub platform: Platform,
    pub question: Option<Question>,
}

impl EntryLink {
    fn new(link: Link, public_url: &str) -> Self {
        Self {
            url: format!("{public_url}/w/{}", link.key),
            key: link.key,
            platform: link.platform,
            question: link.question,
        }
    }
}

/// The study's link for this platform and question, made on first asking.
pub async fn entry(
    app: &App,
    actor: &Actor,
    study: &Study,
    platform: Platform,
    question: Option<Question>,
) -> Result<EntryLink> {
    let public_url = public_url(app).await?;
    let mut tx = app.db.begin().await?;
    store::studies::lock(&mut tx, study.id).await?;
    let links = store::links::list(&mut tx, study.id).await?;
    let link = match links
        .into_iter()
        .find(|link| (link.platform, link.question) == (platform, question))
    {
        Some(link) => link,
        None => {
            actor
                .did(
                    &mut tx,
                    study.id,
                    "link.create",
                    json!({ "platform": platform, "question": question }),
                )
                .await?;
            store::links::insert(&mut tx, study.id, platform, question).await?
        }
    };
    tx.commit().await?;
    Ok(EntryLink::new(link, &public_url))
}

pub async fn list(app: &App, study: &Study) -> Result<Vec<EntryLink>> {
    let public_url = public_url(app).await?;
    let links = store::links::list(&mut app.db.connect().await?, study.id).await?;
    Ok(links
        .into_iter()
        .map(|link| EntryLink::new(link, &public_url))
        .collect())
}

/// The path of the lead's walk through the worker's pages. It reveals the checks' answers.
pub fn preview_path(study: &Study) -> String {
    format!("/preview/{}", study.preview_key)
}

/// Where the server last started, or else where it would by default.
pub async fn public_url(app: &App) -> Result<String> {
    let stored = store::site::public_url(&mut app.db.connect().await?).await?;
    Ok(stored.unwrap_or_else(|| format!("http://{DEFAULT_BIND}")))
}

pub async fn set_public_url(app: &App, url: &str) -> Result<()> {
    store::site::set_public_url(&mut app.db.connect().await?, url).await?;
    Ok(())
}
