use services::Result;
use services::setup::wording;
use services::setup::wording::Phrases;

use super::Context;
use super::terminal::table;

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// The attribute to change; without one, all are listed
    #[arg(requires = "change")]
    attribute: Option<String>,
    /// Completes "The left one … than the right one", such as "has darker hair"
    #[arg(long, value_name = "PHRASE", group = "change", requires_all = ["attribute", "less"])]
    more: Option<String>,
    /// The opposite, such as "has lighter hair"
    #[arg(long, value_name = "PHRASE", requires = "more")]
    less: Option<String>,
    /// Go back to the usual wording
    #[arg(long, group = "change", requires = "attribute")]
    reset: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let all = match args.attribute {
        Some(attribute) => {
            let (more, less) = args
                .more
                .zip(args.less)
                .filter(|_| !args.reset)
                .unwrap_or_default();
            wording::set(
                app,
                &context.actor,
                &study,
                &[Phrases {
                    attribute,
                    more,
                    less,
                }],
            )
            .await?
        }
        None => wording::list(app, &study).await?,
    };
    context.report(&all, || {
        let rows = all
            .iter()
            .cloned()
            .map(|row| [row.attribute, row.more, row.less]);
        table(["attribute", "more", "less"], rows)
    })
}
