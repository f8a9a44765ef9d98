mod text;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use domain::money::parse_minor;
use formats::Table;
use serde_json::json;
use services::recruiting::prolific;
use services::recruiting::prolific::{
    Bonus, BonusRequest, DraftRequest, Spending, Status, Transition,
};
use services::{Error, Result};

use super::Context;
use super::terminal::{ask, read_secret};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give a study your API token, from PROLIFIC_API_TOKEN or standard input
    Connect(Name),
    /// Put an unpublished draft on Prolific, or change it, and show the cost
    Draft(Draft),
    /// Publish the draft, which spends money
    Publish(Confirmed),
    /// Fetch Prolific's side, and show progress, money and each mismatch
    Status(Name),
    /// Stop new participants for now
    Pause(Name),
    /// Let participants in again
    Resume(Name),
    /// End recruiting
    Stop(Name),
    /// Add places, as when exclusions have reopened work
    AddPlaces {
        #[command(flatten)]
        study: Confirmed,
        /// [default: as many as the open tasks need]
        #[arg(long, value_name = "N")]
        count: Option<i32>,
    },
    /// Set the most that may be spent, with fees and tax
    Budget {
        #[command(flatten)]
        study: Name,
        #[arg(value_parser = parse_minor)]
        amount: i64,
    },
    /// Pay everyone who finished
    Approve(Confirmed),
    /// Pay bonuses
    Bonus(Bonuses),
    /// List every payment
    Ledger(Name),
    /// List every call that asked a platform to change something
    Calls(Name),
    /// Say whether a bonus batch with an unknown outcome was paid
    Resolve {
        #[command(flatten)]
        study: Name,
        batch: String,
        #[arg(value_parser = ["paid", "not-paid"])]
        outcome: String,
    },
    /// Have Prolific report returns and time-outs at once, and not only when polled
    Webhook {
        #[command(flatten)]
        study: Name,
        /// The workspace's id, from its address on Prolific
        #[arg(long, value_name = "ID")]
        workspace: String,
    },
}

#[derive(clap::Args)]
pub struct Name {
    name: String,
}

#[derive(clap::Args)]
pub struct Confirmed {
    name: String,
    /// Go ahead without asking
    #[arg(long)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct Draft {
    name: String,
    /// What participants see in their list of studies
    #[arg(long)]
    title: String,
    #[arg(
        long,
        default_value = "Look at images and answer a quick question about each. It works on a phone."
    )]
    description: String,
    /// [default: enough to give every task its judges]
    #[arg(long, value_name = "N")]
    places: Option<i32>,
    /// [default: the time that a batch should take]
    #[arg(long, value_name = "N")]
    minutes: Option<i32>,
    /// Such as 0.60 [default: Prolific's recommended pay for that time]
    #[arg(long, value_name = "AMOUNT", value_parser = parse_minor)]
    reward: Option<i64>,
    /// The most that may be spent, with fees and tax [default: the cost of the places]
    #[arg(long, value_name = "AMOUNT", value_parser = parse_minor)]
    budget: Option<i64>,
    /// The Prolific project to put it in
    #[arg(long, value_name = "ID")]
    project: Option<String>,
    /// Have Prolific sign each participant's address, if your workspace can
    #[arg(long)]
    signed_url: bool,
}

#[derive(clap::Args)]
pub struct Bonuses {
    #[command(flatten)]
    study: Confirmed,
    /// Nobody gets two bonuses for one reason, so the command is safe to repeat
    #[arg(long)]
    reason: String,
    /// This much for everyone who finished
    #[arg(long, value_name = "AMOUNT", value_parser = parse_minor, required_unless_present = "file", conflicts_with = "file")]
    each: Option<i64>,
    /// A table with the columns worker,amount
    #[arg(long)]
    file: Option<PathBuf>,
}

impl Command {
    fn study(&self) -> &str {
        use Command::*;
        match self {
            Connect(study) | Status(study) | Pause(study) | Resume(study) | Stop(study)
            | Ledger(study) | Calls(study) => &study.name,
            Budget { study, .. } | Resolve { study, .. } | Webhook { study, .. } => &study.name,
            Publish(study)
            | Approve(study)
            | AddPlaces { study, .. }
            | Bonus(Bonuses { study, .. }) => &study.name,
            Draft(draft) => &draft.name,
        }
    }
}

pub async fn run(command: Command, context: &Context) -> Result<()> {
    let (app, study) = context.study(command.study()).await?;
    let (study, actor) = (&study, &context.actor);
    let show = |status: Status| context.report(&status, || text::status(&status));
    match command {
        Command::Connect(_) => {
            let token = read_secret("PROLIFIC_API_TOKEN", "your Prolific API token")?;
            let currency = prolific::connect(app, actor, study, token).await?;
            context.report(&json!({ "currency": currency }), || {
                format!("Connected. The account pays in {currency}.")
            })
        }
        Command::Draft(Draft {
            name: _,
            title,
            description,
            places,
            minutes,
            reward,
            budget,
            project,
            signed_url,
        }) => {
            let request = DraftRequest {
                title,
                description,
                places,
                minutes,
                reward,
                budget,
                project,
                signed_url,
            };
            show(prolific::draft(app, actor, study, &request).await?)
        }
        Command::Status(_) => show(prolific::sync(app, study).await?),
        Command::Pause(_) => {
            show(prolific::transition(app, actor, study, Transition::Pause).await?)
        }
        Command::Resume(_) => {
            show(prolific::transition(app, actor, study, Transition::Resume).await?)
        }
        Command::Stop(_) => show(prolific::transition(app, actor, study, Transition::Stop).await?),
        Command::Budget { amount, .. } => {
            show(prolific::set_budget(app, actor, study, amount).await?)
        }
        Command::Publish(args) => {
            spend(args.yes, context, async |confirm| {
                prolific::publish(app, actor, study, confirm).await
            })
            .await
        }
        Command::Approve(args) => {
            spend(args.yes, context, async |confirm| {
                prolific::approve(app, actor, study, confirm).await
            })
            .await
        }
        Command::AddPlaces { study: args, count } => {
            spend(args.yes, context, async |confirm| {
                prolific::add_places(app, actor, study, count, confirm).await
            })
            .await
        }
        Command::Bonus(Bonuses {
            study: args,
            reason,
            each,
            file,
        }) => {
            let bonuses = file
                .as_deref()
                .map(read_bonuses)
                .transpose()?
                .unwrap_or_default();
            let request = |confirm| BonusRequest {
                reason: reason.clone(),
                each,
                participants: Vec::new(),
                bonuses: bonuses.clone(),
                confirm,
            };
            spend(args.yes, context, async |confirm| {
                prolific::bonus(app, actor, study, &request(confirm)).await
            })
            .await
        }
        Command::Ledger(_) => {
            let ledger = prolific::ledger(app, study).await?;
            context.report(&ledger, || text::ledger(&ledger))
        }
        Command::Calls(_) => {
            let calls = prolific::calls(app, study).await?;
            context.report(&calls, || text::calls(&calls))
        }
        Command::Resolve { batch, outcome, .. } => {
            let payments = prolific::resolve(app, actor, study, &batch, outcome == "paid").await?;
            context.report(&json!({ "payments": payments }), || {
                format!("The batch {batch} is now marked {outcome}.")
            })
        }
        Command::Webhook { workspace, .. } => {
            prolific::subscribe(app, actor, study, &workspace).await?;
            context.report(&json!({ "subscribed": true }), || {
                "Prolific will report each change to this server.".into()
            })
        }
    }
}

/// Without `--yes`, shows the cost first and asks.
async fn spend(
    yes: bool,
    context: &Context,
    act: impl AsyncFn(bool) -> Result<Spending>,
) -> Result<()> {
    let mut spending = act(yes).await?;
    if !spending.done && spending.count > 0 {
        let plan = format!("This would {}: {}.", spending.action, spending.amount);
        if !std::io::stdin().is_terminal()
            || !ask(&format!("{plan} Type yes to go ahead."))?.eq_ignore_ascii_case("yes")
        {
            return Err(Error::conflict(format!(
                "{plan} Nothing was spent; add --yes to confirm."
            )));
        }
        spending = act(true).await?;
    }
    context.report(&spending, || match spending.count {
        0 => "There is nothing to do.".into(),
        _ => format!(
            "Prolific was asked to {}: {}.",
            spending.action, spending.amount
        ),
    })
}

fn read_bonuses(path: &Path) -> Result<Vec<Bonus>> {
    let (name, bytes) = (
        path.display().to_string(),
        std::fs::read(path).map_err(|error| Error::file(path, error))?,
    );
    Ok(
        Table::open(&name, &bytes, &["worker", "amount"])?.read(|row| {
            Ok(Bonus {
                participant: row.name("worker")?,
                amount: parse_minor(&row.text("amount")?).map_err(|problem| problem.0)?,
            })
        })?,
    )
}
