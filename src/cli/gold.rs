//! `gold` and `practice`, which differ only in purpose.

use domain::ids::TaskId;
use domain::question::Question;
use domain::task::Purpose;
use serde_json::json;
use services::Result;
use services::setup::gold;
use services::setup::gold::{NamedExample, TaskName};

use super::Context;
use super::terminal::{one_of, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Name a task and the answers to accept
    Add {
        name: String,
        /// The task's images, from left to right
        images: Vec<String>,
        #[arg(long, default_value = "prominence", value_parser = one_of(Question::ALL))]
        question: Question,
        /// The attribute that it asks about; twice for dominance
        #[arg(long = "attribute", value_name = "NAME")]
        attributes: Vec<String>,
        /// The category, for dominance
        #[arg(long)]
        category: Option<String>,
        /// Every answer that a careful worker might give, separated by commas
        #[arg(long, required = true, value_delimiter = ',', value_name = "ANSWERS")]
        accept: Vec<String>,
        /// What a worker reads after answering it as practice
        #[arg(
            long,
            default_value = "",
            hide_default_value = true,
            value_name = "TEXT"
        )]
        explanation: String,
    },
    /// List the chosen tasks
    List { name: String },
    /// List finished tasks on which all judges agreed
    Candidates {
        name: String,
        #[arg(long, default_value = "prominence", value_parser = one_of(Question::ALL))]
        question: Question,
        #[arg(long, default_value_t = 20)]
        limit: u32,
    },
    /// Stop using a task, by its number in the list
    Remove { name: String, task: i64 },
}

pub async fn run(purpose: Purpose, command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Add {
            name,
            images,
            question,
            attributes,
            category,
            accept,
            explanation,
        } => {
            let (app, study) = context.study(&name).await?;
            let task = TaskName {
                question,
                images,
                attributes,
                category,
            };
            let saved = gold::save(
                app,
                &context.actor,
                &study,
                purpose,
                &task,
                &accept,
                &explanation,
            )
            .await?;
            context.report(&saved, || listing(std::slice::from_ref(&saved), ""))
        }
        Command::List { name } => {
            let (app, study) = context.study(&name).await?;
            let chosen = gold::list(app, &study, purpose).await?;
            context.report(&chosen, || {
                listing(
                    &chosen,
                    &format!("None yet. Choose one with `prominent {purpose} add`."),
                )
            })
        }
        Command::Candidates {
            name,
            question,
            limit,
        } => {
            let (app, study) = context.study(&name).await?;
            let found = gold::candidates(app, &study, question, limit).await?;
            context.report(&found, || {
                listing(&found, "No other finished task is unanimous yet.")
            })
        }
        Command::Remove { name, task } => {
            let (app, study) = context.study(&name).await?;
            gold::remove(app, &context.actor, &study, purpose, TaskId(task)).await?;
            context.report(&json!({ "removed": task }), || {
                format!("Task {task} is no longer {purpose}.")
            })
        }
    }
}

fn listing(gold_tasks: &[NamedExample], when_empty: &str) -> String {
    if gold_tasks.is_empty() {
        return when_empty.to_owned();
    }
    let rows = gold_tasks.iter().map(
        |NamedExample {
             task,
             name,
             accepted,
             explanation,
         }| {
            let about: Vec<&str> = name
                .images
                .iter()
                .chain(&name.category)
                .chain(&name.attributes)
                .map(String::as_str)
                .collect();
            [
                task.to_string(),
                name.question.to_string(),
                about.join(" "),
                accepted.join(","),
                explanation.clone(),
            ]
        },
    );
    table(
        ["task", "question", "about", "accepted", "explanation"],
        rows,
    )
}
