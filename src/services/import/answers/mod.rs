//! Answers that were collected elsewhere. Each counts, even past its task's judges.

mod gathered;
mod plan;
mod reader;
mod storing;

use tokio::runtime::Handle;

use super::{Changes, Import, Imported, Known};
use crate::domain::dataset::ADDED_COLUMNS;
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::text::folded;
use crate::formats::Layout;
use crate::services::{Actor, App, Result};
use crate::store;
use crate::store::bulk::Bulk;
pub(super) use gathered::Gathered;
use plan::Plan;
use reader::AnswerReader;
use storing::Storing;

pub(super) async fn from_table(
    app: &App,
    actor: &Actor,
    study: &Study,
    question: Question,
    request: &Import,
) -> Result<Imported> {
    let source = request.clone();
    import(
        app,
        actor,
        study,
        question,
        request,
        move |known, gathered, _| {
            let table = source.table()?;
            let reader = AnswerReader::new(known, question, &table);
            table.read(|row| {
                let (answer, worker) = (reader.read(row)?, row.name("worker")?);
                gathered.add(row.number(), answer, worker, reader.source(row)?);
                Ok(())
            })?;
            let mut layout = table.layout();
            (layout.ignored_columns).retain(|name| !ADDED_COLUMNS.contains(&folded(name).as_str()));
            Ok((Vec::new(), layout))
        },
    )
    .await
}

/// `gather` runs under the study's lock, and returns its notes and how it read the file.
pub(super) async fn import(
    app: &App,
    actor: &Actor,
    study: &Study,
    question: Question,
    request: &Import,
    gather: impl FnOnce(&Known, &mut Gathered, &mut Bulk) -> Result<(Vec<String>, Layout)>
    + Send
    + 'static,
) -> Result<Imported> {
    let (db, actor, study, request) = (app.db.clone(), actor.clone(), study.id, request.clone());
    app.blocking_on_db(move || {
        let mut bulk = Bulk::begin(&db, study, question)?;
        let known = Handle::current().block_on(async {
            let mut conn = db.connect().await?;
            let study = store::studies::get(&mut conn, study).await?;
            Known::load(&mut conn, study).await
        })?;
        let images = known.images.iter().map(|image| image.id);
        let mut gathered = Gathered::new(bulk.workers()?, images);
        let (notes, layout) = gather(&known, &mut gathered, &mut bulk)?;
        let rows = gathered.entries.len();
        let plan = Plan::make(&mut bulk, &mut gathered, &request.file)?;

        let mut changes = Changes {
            rows,
            added: plan.answers.len(),
            notes,
            ..Changes::default()
        };
        changes.note(
            plan.repeated,
            "row",
            "only repeated an earlier one, and a worker counts once on a task",
        );
        changes.note(
            gathered.erased,
            "more row",
            "came from workers who were erased, and stayed out",
        );
        let storing = Storing {
            known: &known,
            question,
            request: &request,
            gathered: &gathered,
            plan: &plan,
        };
        storing.run(&mut bulk, &mut changes)?;
        if let Some(afterwards) = gathered.afterwards {
            afterwards(&mut bulk, &mut changes)?;
        }
        if !request.dry_run {
            bulk.commit(&actor.0, &request.audit_detail(&changes))?;
        }
        Ok(request.outcome(changes, layout))
    })
    .await
}
