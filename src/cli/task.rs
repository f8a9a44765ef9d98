use domain::question::Question;
use services::Result;
use services::changes::tasks::{self, Cut, JudgesWanted};

use super::Context;
use super::confirming::{self, Unasked};
use super::terminal::one_of;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Remove tasks that nobody has answered or holds, the newest first
    Remove {
        name: String,
        #[arg(long, default_value = "prominence", value_parser = one_of(Question::ALL))]
        question: Question,
        /// How many of the question's tasks to leave, the answered ones included
        #[arg(long, default_value_t = 0, value_name = "N")]
        keep: usize,
        #[command(flatten)]
        confirm: confirming::Flags,
    },
    /// Change the judges wanted on the tasks that exist; no counted answer is dropped
    Set {
        name: String,
        #[arg(long, value_name = "N")]
        judges: i32,
        #[arg(long, default_value = "prominence", value_parser = one_of(Question::ALL))]
        question: Question,
    },
}

pub async fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Remove {
            name,
            question,
            keep,
            confirm,
        } => {
            let (app, study) = context.study(&name).await?;
            let change = async |confirmation: &_| {
                tasks::remove(
                    app,
                    &context.actor,
                    &study,
                    Cut { question, keep },
                    confirmation,
                )
                .await
            };
            confirm.run(context, Unasked::Refuse, change).await
        }
        Command::Set {
            name,
            judges,
            question,
        } => {
            let (app, study) = context.study(&name).await?;
            let set = tasks::set_judges(
                app,
                &context.actor,
                &study,
                JudgesWanted { question, judges },
            )
            .await?;
            context.report(&set, || set.summary.clone())
        }
    }
}
