use domain::text::counted;
use services::workers::{erasure, exclusion};
use services::{Error, Result};

use super::Context;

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
    /// Delete a worker's answers and id for good, and withdraw the releases that hold them
    Erase {
        name: String,
        /// The worker's id or pseudonym
        worker: String,
        /// Go ahead; without it, this only shows what would go
        #[arg(long)]
        yes: bool,
    },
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
        Command::Erase { name, worker, yes } => erase(&name, &worker, yes, context).await,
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

async fn erase(name: &str, worker: &str, confirmed: bool, context: &Context) -> Result<()> {
    let (app, study) = context.study(name).await?;
    let erased = erasure::erase(app, &context.actor, &study, worker, !confirmed).await?;
    let (answers, mut notes) = (counted(erased.answers, "answer"), erased.notes.join("\n"));
    if !erased.other_studies.is_empty() {
        notes += &format!(
            "\nA worker of this id is also in: {}.",
            erased.other_studies.join(", ")
        );
    }
    if !confirmed {
        return Err(Error::invalid(format!(
            "Erasing {worker} deletes {answers} for good. Add --yes to go ahead.\n{notes}"
        )));
    }
    context.report(&erased, || {
        format!("Erased {worker}, with {answers}.\n{notes}")
    })
}
