use super::Context;
use crate::domain::text::counted;
use crate::services::{Result, exclusion};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Take a worker's answers out of the data and reopen their places; pay is not affected
    Exclude {
        name: String,
        /// The worker's id or pseudonym
        worker: String,
        /// Kept in the study's log
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Undo an exclusion; answers whose places were filled meanwhile wait as spares
    Restore { name: String, worker: String },
}

pub async fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Exclude {
            name,
            worker,
            reason,
        } => {
            let (app, study) = context.study(&name).await?;
            let change = exclusion::exclude(app, &context.actor, &study, &worker, &reason).await?;
            context.report(&change, || {
                format!(
                    "Excluded {worker}, which takes {} out of the data. Their pay is not affected.",
                    counted(change.counted_before, "answer")
                )
            })
        }
        Command::Restore { name, worker } => {
            let (app, study) = context.study(&name).await?;
            let change = exclusion::restore(app, &context.actor, &study, &worker).await?;
            context.report(&change, || {
                format!(
                    "Restored {worker}, who now has {}.",
                    counted(change.counted_now, "counted answer")
                )
            })
        }
    }
}
