use serde_json::json;

use super::Context;
use super::terminal::{note, one_of};
use crate::domain::link::Platform;
use crate::domain::question::Question;
use crate::services::{Result, links};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    #[arg(long, default_value = "direct", value_parser = one_of(Platform::ALL))]
    platform: Platform,
    /// Serve only this question [default: all, the oldest tasks first]
    #[arg(long, value_parser = one_of(Question::ALL))]
    question: Option<Question>,
    /// Print your own link instead, which walks through the worker's pages and stores nothing
    #[arg(long, conflicts_with_all = ["platform", "question"])]
    preview: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    if args.preview {
        let url = links::public_url(app).await? + &links::preview_path(&study);
        note("Keep this link from workers: it gives away the comprehension check's answers.");
        return context.report(&json!({ "url": url, "key": study.preview_key }), || {
            url.clone()
        });
    }
    let link = links::entry(app, &context.actor, &study, args.platform, args.question).await?;
    match link.platform {
        Platform::Direct => note(
            "Add ?worker=ID for each person, or the page asks for one. It works while `prominent serve` runs.",
        ),
        Platform::Mturk if !link.url.starts_with("https:") => {
            note("MTurk frames only HTTPS addresses. Serve with --public-url https://…")
        }
        Platform::Mturk => {}
    }
    context.report(&link, || link.url.clone())
}
