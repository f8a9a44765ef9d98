//! Whether what is stored keeps its own rules. It changes nothing, and can run while workers vote.

use rayon::prelude::*;
use serde::Serialize;

use super::stored_files::{self, Found};
use super::{App, Error, Result, blocking, crowd};
use crate::domain::text::counted;
use crate::store;
use crate::store::files::FileRole;
use crate::store::invariants::{RULES, breaches};

#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub rules: usize,
    pub files: usize,
    pub releases: usize,
}

/// The error lists what is wrong.
pub async fn everything(app: &App) -> Result<Checked> {
    let mut problems = broken_rules(app).await?;
    problems.extend(stalled_studies(app).await?);
    let files = store::files::named(&mut app.db.connect().await?).await?;
    let releases = files
        .iter()
        .filter(|file| file.role == FileRole::Release)
        .count();
    let checked = Checked {
        rules: RULES.len(),
        files: files.len() - releases,
        releases,
    };

    let app = app.clone();
    let flaws: Vec<String> = blocking(move || {
        let flaws = files
            .par_iter()
            .filter_map(|file| match stored_files::read(&app, file) {
                Ok(Found::Flaw(flaw)) => Some(Ok(flaw)),
                Ok(_) => None,
                Err(error) => Some(Err(error)),
            });
        flaws.collect()
    })
    .await?;
    let remedy = match (problems.is_empty(), flaws.is_empty()) {
        (true, true) => return Ok(checked),
        (_, true) => {
            "The database was damaged, or changed by hand. Undo that change, or restore a backup."
        }
        (_, false) => stored_files::REMEDY,
    };
    problems.extend(flaws);
    Err(Error::Conflict(format!(
        "The check found {}. {remedy}{}",
        counted(problems.len(), "problem"),
        stored_files::listed(&problems)
    )))
}

async fn broken_rules(app: &App) -> Result<Vec<String>> {
    let (mut conn, mut problems) = (app.db.snapshot().await?, Vec::new());
    for rule in &RULES {
        for (study, tasks, first) in breaches(&mut conn, rule).await? {
            let tasks = counted(tasks as usize, "task");
            problems.push(format!(
                "study {study:?}: {tasks} with {}, from task {first}",
                rule.breach
            ));
        }
    }
    Ok(problems)
}

/// No list of rules foresees every way to stall, so a lease is really tried.
async fn stalled_studies(app: &App) -> Result<Vec<String>> {
    let (studies, mut problems) = (super::studies::list(app).await?, Vec::new());
    for study in &studies {
        let questions = store::browsing::questions(&mut app.db.connect().await?, study.id).await?;
        for question in questions {
            let cause = match crowd::try_lease(app, study, question).await {
                Ok(true) => continue,
                Ok(false) => "A new worker would get none.".into(),
                Err(error @ Error::Unavailable(_)) => return Err(error),
                Err(error) => error.to_string(),
            };
            problems.push(format!(
                "study {:?}: it has open {question} tasks and cannot lease them. {cause}",
                study.name
            ));
        }
    }
    Ok(problems)
}
