//! Checks the invariants of stored data. It changes nothing, and can run while workers vote.

use domain::hint::Hint;
use domain::text::counted;
use rayon::prelude::*;
use serde::Serialize;
use store::files::FileRole;
use store::invariants::{self, Breach};

use crate::stored_files::FileCheck;
use crate::{App, Error, ErrorKind, Result, blocking, crowd, stored_files};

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
        rules: invariants::rule_count(),
        files: files.len() - releases,
        releases,
    };

    let app = app.clone();
    let flaws: Vec<String> = blocking(move || {
        let flaws = files
            .par_iter()
            .filter_map(|file| match stored_files::read(&app, file) {
                Ok(FileCheck::Flaw(flaw)) => Some(Ok(flaw)),
                Ok(_) => None,
                Err(error) => Some(Err(error)),
            });
        flaws.collect()
    })
    .await?;
    let (remedy, hint) = match (problems.is_empty(), flaws.is_empty()) {
        (true, true) => return Ok(checked),
        (_, true) => (
            "The database was damaged, or changed by hand. Undo that change, or restore a backup.",
            None,
        ),
        (_, false) => (stored_files::REMEDY, Some(Hint::CheckDataLocation)),
    };
    problems.extend(flaws);
    let message = format!(
        "The check found {}. {remedy}{}",
        counted(problems.len(), "problem"),
        stored_files::listed(&problems)
    );
    Err(Error {
        hint,
        ..Error::conflict(message)
    })
}

async fn broken_rules(app: &App) -> Result<Vec<String>> {
    let breaches = invariants::breaches(&mut app.db.snapshot().await?).await?;
    let problem = |Breach {
                       fault,
                       study,
                       tasks,
                       first_task,
                   }| {
        let tasks = counted(tasks as usize, "task");
        format!("study {study:?}: {tasks} with {fault}, from task {first_task}")
    };
    Ok(breaches.into_iter().map(problem).collect())
}

/// The invariants cannot cover every way in which leasing stalls, so this tries a real lease.
async fn stalled_studies(app: &App) -> Result<Vec<String>> {
    let (studies, mut problems) = (crate::setup::studies::list(app).await?, Vec::new());
    for study in &studies {
        let questions = store::browsing::questions(&mut app.db.connect().await?, study.id).await?;
        for question in questions {
            let cause = match crowd::try_lease(app, study, question).await {
                Ok(true) => continue,
                Ok(false) => "A new worker would get none.".into(),
                Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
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
