use domain::ids::ChangeId;
use services::Result;
use services::changes::undo;

use super::Context;
use super::confirming::{self, Unasked};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// The number that `import` or `sample` printed; `log` shows it too
    id: i64,
    /// For a sampling or pairs: leave the tasks that workers have answered or hold, and take back the rest
    #[arg(long)]
    keep_answered: bool,
    #[command(flatten)]
    confirm: confirming::Flags,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let change = async |confirmation: &_| {
        undo::undo(
            app,
            &context.actor,
            &study,
            ChangeId(args.id),
            args.keep_answered,
            confirmation,
        )
        .await
    };
    args.confirm.run(context, Unasked::Refuse, change).await
}

/// The line that `import` and `sample` end with.
pub fn advice(study: &str, id: ChangeId) -> String {
    format!("To take it back: prominent undo {study:?} {id}")
}
