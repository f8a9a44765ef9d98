use serde_json::json;
use services::Result;
use services::workers::image_reports;

use super::Context;
use super::terminal::table;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the open reports
    List { name: String },
    /// Close a report and keep its image, by its number in the list
    Dismiss { name: String, report: i64 },
}

pub async fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::List { name } => {
            let (app, study) = context.study(&name).await?;
            let open = image_reports::open(app, &study).await?;
            context.report(&open, || {
                if open.is_empty() {
                    return "No open reports.".into();
                }
                let rows = open.iter().map(|r| {
                    [
                        r.id.to_string(),
                        r.reason.to_string(),
                        r.images.join(", "),
                        r.worker.clone(),
                    ]
                });
                table(["report", "reason", "images", "worker"], rows)
                    + "\nClose each with `prominent image withdraw` or `prominent report dismiss`."
            })
        }
        Command::Dismiss { name, report } => {
            let (app, study) = context.study(&name).await?;
            image_reports::dismiss(app, &context.actor, &study, report).await?;
            context.report(&json!({ "dismissed": report }), || {
                format!("Dismissed report {report}.")
            })
        }
    }
}
