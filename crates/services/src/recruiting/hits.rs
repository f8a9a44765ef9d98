//! A study's open work as MTurk HITs, written to files. Nothing is sent anywhere.

use std::path::{Path, PathBuf};

use blobs::Drafts;
use domain::hint::Hint;
use domain::link::Platform;
use domain::mturk::{batches_needed, fee, split_into_hits};
use domain::question::Question;
use domain::settings::between;
use domain::study::{Study, StudyState};
pub use formats::mturk::request::HitTerms;
use formats::mturk::request::external_question;
use serde::Serialize;

use super::links;
use crate::{Actor, App, Error, Result};

const MOST_ASSIGNMENTS: i64 = 1_000_000;

pub struct HitOrder {
    pub terms: HitTerms,
    pub question: Option<Question>,
    /// Overrides the number that the free places need.
    pub assignments: Option<i64>,
    /// MTurk treats a round's HITs as duplicates, however often they are written.
    pub round: u32,
    pub folder: PathBuf,
}

#[derive(Debug, Serialize)]
pub struct WrittenHits {
    pub out: String,
    pub url: String,
    pub round: u32,
    pub free_places: i64,
    pub hits: usize,
    pub assignments: i64,
    /// The most assignments in one HIT.
    pub largest_hit: i64,
    pub currency: &'static str,
    pub reward_cents: i64,
    pub rewards_cents: i64,
    pub fees_cents: i64,
    pub total_cents: i64,
}

pub async fn write(
    app: &App,
    actor: &Actor,
    study: &Study,
    order: &HitOrder,
) -> Result<WrittenHits> {
    let mut request = order.terms.fields()?;
    check_ready(study, &links::public_url(app).await?)?;
    let (free_places, sizes) = plan(app, study, order).await?;
    let link = links::entry(
        app,
        actor,
        study,
        &links::LinkRequest::new(Platform::Mturk, order.question),
    )
    .await?;
    let (question, round, reward) = (
        external_question(&link.url)?,
        order.round,
        order.terms.reward,
    );

    request["Question"] = question.as_str().into();
    let mut files = vec![("question.xml".to_owned(), question)];
    for (number, &size) in (1..).zip(&sizes) {
        request["MaxAssignments"] = size.into();
        request["RequesterAnnotation"] =
            format!("{}, round {round}, HIT {number}", study.name).into();
        // Not the title or reward: correcting one and sending the files again must not post twice.
        request["UniqueRequestToken"] = format!("{}-{round}-{number}", link.key).into();
        files.push((format!("hit-{number:04}.json"), format!("{request:#}\n")));
    }
    replace_requests(app.drafts(), &order.folder, &files)
        .map_err(|error| Error::file(&order.folder, error))?;

    let assignments: i64 = sizes.iter().sum();
    let fees_cents = sizes.iter().map(|&size| size * fee(reward, size)).sum();
    Ok(WrittenHits {
        out: order.folder.display().to_string(),
        url: link.url,
        round,
        free_places,
        hits: sizes.len(),
        assignments,
        largest_hit: sizes[0],
        currency: "USD",
        reward_cents: reward,
        rewards_cents: assignments * reward,
        fees_cents,
        total_cents: assignments * reward + fees_cents,
    })
}

fn check_ready(study: &Study, public_url: &str) -> Result<()> {
    if !public_url.starts_with("https://") {
        return Err(Error::invalid(format!(
            "MTurk frames only HTTPS addresses, and this server's is {public_url}."
        ))
        .with_hint(Hint::SetPublicUrl));
    }
    if study.state != StudyState::Open {
        return Err(Error::conflict(format!(
            "The study is {}, so workers would find nothing to do. Open it first.",
            study.state
        ))
        .with_hint(Hint::OpenStudy));
    }
    Ok(())
}

/// The free places, and each HIT's assignments.
async fn plan(app: &App, study: &Study, order: &HitOrder) -> Result<(i64, Vec<i64>)> {
    let cap = study.settings.max_tasks_per_worker;
    let batch = study.settings.batch.min(cap.unwrap_or(i32::MAX));
    let mut conn = app.db.connect().await?;
    store::places::release_expired(&mut conn, study.id).await?;
    let (mut places, mut judges, mut needed) = (0, 0, 0);
    // A batch holds one question.
    for question in order
        .question
        .map_or(Question::ALL.to_vec(), |only| vec![only])
    {
        let free = store::places::free_by_task(&mut conn, study.id, question).await?;
        places += free.iter().sum::<i64>();
        judges = free.iter().copied().fold(judges, i64::max);
        needed += batches_needed(&free, batch as usize);
    }
    if places == 0 {
        return Err(
            Error::conflict("No task has a free place, so there is nothing to offer.")
                .with_hint(Hint::AddTasks),
        );
    }
    let assignments = order.assignments.unwrap_or(needed);
    between("assignments", assignments, 1, MOST_ASSIGNMENTS)?;
    let batches_a_worker = cap.map(|cap| i64::from(cap / batch));
    Ok((
        places,
        split_into_hits(assignments, judges, batches_a_worker),
    ))
}

/// Requests left from a larger plan are removed, or they would be posted too. Other files stay.
fn replace_requests(
    drafts: &Drafts,
    folder: &Path,
    files: &[(String, String)],
) -> std::io::Result<()> {
    let draft = drafts.folder_in(folder)?;
    for (name, content) in files {
        std::fs::write(draft.path().join(name), content)?;
    }
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let number = name
            .to_str()
            .and_then(|n| n.strip_prefix("hit-")?.strip_suffix(".json"));
        if number.is_some_and(|number| number.parse::<u64>().is_ok()) {
            std::fs::remove_file(entry.path())?;
        }
    }
    files
        .iter()
        .try_for_each(|(name, _)| std::fs::rename(draft.path().join(name), folder.join(name)))
}
