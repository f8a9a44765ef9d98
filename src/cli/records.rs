//! `feedback` and `log`: a study's dated records.

use services::workers::image_reports;
use services::{Result, audit};

use super::Context;
use super::terminal::table;

const MINUTE: &str = "%Y-%m-%d %H:%M";

#[derive(clap::Args)]
pub struct Args {
    name: String,
}

#[derive(clap::Args)]
pub struct LogArgs {
    /// Without one: changes to accounts, and deleted studies
    name: Option<String>,
}

pub async fn feedback(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let feedback = image_reports::feedback(app, &study).await?;
    context.report(&feedback, || {
        if feedback.is_empty() {
            return "No worker has left feedback.".into();
        }
        let rows = feedback.iter().map(|f| {
            [
                f.at.format(MINUTE).to_string(),
                f.worker.clone(),
                f.text.clone(),
            ]
        });
        table(["time (UTC)", "worker", "feedback"], rows)
    })
}

pub async fn log(args: LogArgs, context: &Context) -> Result<()> {
    let study = match &args.name {
        Some(name) => Some(context.study(name).await?.1),
        None => None,
    };
    let log = audit::log(context.app().await?, study.as_ref()).await?;
    context.report(&log, || {
        let rows = log.iter().map(|e| {
            [
                e.at.format(MINUTE).to_string(),
                e.actor.clone(),
                e.action.clone(),
                e.undo.map(|id| id.to_string()).unwrap_or_default(),
                e.detail.to_string(),
            ]
        });
        table(["time (UTC)", "who", "did", "undo", "detail"], rows)
    })
}
