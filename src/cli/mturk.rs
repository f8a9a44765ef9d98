use std::path::PathBuf;
use std::time::Duration;

use domain::money::{decimal, parse_minor};
use domain::mturk::LARGE_HIT;
use domain::question::Question;
use domain::text::counted;
use humantime::parse_duration;
use services::Result;
use services::datasets::import::MturkColumns;
use services::recruiting::hits;
use services::recruiting::hits::{HitOrder, HitTerms, WrittenHits};

use super::Context;
use super::terminal::{note, one_of};

/// A lease starts only after consent, instructions and practice.
const ONBOARDING_TIME: Duration = Duration::from_secs(15 * 60);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the open work as request files for `aws mturk create-hit`, and show its cost
    Hits(Box<HitsArgs>),
}

#[derive(clap::Args)]
pub struct HitsArgs {
    name: String,
    /// US dollars for one batch, such as 0.60
    #[arg(long, value_name = "DOLLARS", value_parser = |text: &str| parse_minor(text.trim_start_matches('$')))]
    reward: i64,
    /// Where the files go; earlier requests there are replaced [default: exports/NAME-hits-ROUND]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Raise it to post more HITs after an earlier round has ended
    #[arg(long, default_value_t = 1, value_name = "N")]
    round: u32,
    /// Offer only this question [default: all]
    #[arg(long, value_parser = one_of(Question::ALL))]
    question: Option<Question>,
    /// Assignments in all [default: enough to fill every free place]
    #[arg(long, value_name = "N")]
    assignments: Option<i64>,
    /// [default: made from the study's noun]
    #[arg(long)]
    title: Option<String>,
    /// [default: made from the study's noun and batch size]
    #[arg(long)]
    description: Option<String>,
    #[arg(long, default_value = "images, compare, quick")]
    keywords: String,
    /// The time that a worker has [default: the study's lease and 15 minutes]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// How long the HITs are on offer
    #[arg(long, default_value = "7d", value_name = "TIME", value_parser = parse_duration)]
    lifetime: Duration,
    /// When work that you have not reviewed is approved
    #[arg(long, default_value = "3d", value_name = "TIME", value_parser = parse_duration)]
    auto_approval: Duration,
    /// Only workers with this share of their work approved
    #[arg(long, value_name = "PERCENT")]
    min_approval: Option<u32>,
    /// Only workers with this many approved HITs
    #[arg(long, value_name = "N")]
    min_approved: Option<u32>,
    /// Only workers in these countries, such as US,GB
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    countries: Vec<String>,
}

/// The options that `import` has for MTurk's files.
#[derive(clap::Args, Default, PartialEq)]
#[command(
    next_help_heading = "For mturk files, with commas between columns if a HIT showed several pairs"
)]
pub struct ColumnArgs {
    /// The column with one image's address [default: worked out from the file]
    #[arg(long, value_name = "COLUMN")]
    left: Option<String>,
    /// The column with the other's
    #[arg(long, value_name = "COLUMN")]
    right: Option<String>,
    /// The column with the attribute, or what a column for each option begins with
    #[arg(long, value_name = "COLUMN")]
    answer: Option<String>,
}

impl From<ColumnArgs> for MturkColumns {
    fn from(args: ColumnArgs) -> Self {
        Self::new(args.left, args.right, args.answer)
    }
}

pub async fn run(Command::Hits(args): Command, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let (noun, batch) = (&study.settings.noun, study.settings.batch);
    let lease = Duration::from_secs(study.settings.lease_seconds as u64);
    let order = HitOrder {
        terms: HitTerms {
            title: args
                .title
                .unwrap_or_else(|| format!("Quick {noun} questions")),
            description: args.description.unwrap_or_else(|| {
                format!(
                    "Look at each {noun} and say what you notice. About {}.",
                    counted(batch, "short question")
                )
            }),
            keywords: args.keywords,
            reward: args.reward,
            duration: args.duration.unwrap_or(lease + ONBOARDING_TIME),
            lifetime: args.lifetime,
            auto_approval: args.auto_approval,
            min_approval_percent: args.min_approval,
            min_approved_hits: args.min_approved,
            countries: args.countries,
        },
        question: args.question,
        assignments: args.assignments,
        round: args.round,
        folder: args
            .out
            .unwrap_or_else(|| format!("exports/{}-hits-{}", study.name, args.round).into()),
    };
    let written = hits::write(app, &context.actor, &study, &order).await?;
    note(
        "Amazon announced MTurk's permanent closure for 2026-09-30, so expect it to refuse new HITs.",
    );
    if written.largest_hit >= LARGE_HIT {
        note(&format!(
            "HITs of {LARGE_HIT} or more assignments pay a fee of 40% in place of 20%."
        ));
    }
    context.report(&written, || text(&written))
}

fn text(written: &WrittenHits) -> String {
    format!(
        "{} with {} in all, for {}.\n\
         At ${} each they cost ${}: ${} in rewards and an estimated ${} in fees.\n\
         Written to {}. Nothing was posted; each hit-N.json is for\n  \
         aws mturk create-hit --region us-east-1 --cli-input-json file://FILE",
        counted(written.hits, "HIT"),
        counted(written.assignments, "assignment"),
        counted(written.free_places, "free place"),
        decimal(written.reward_cents),
        decimal(written.total_cents),
        decimal(written.rewards_cents),
        decimal(written.fees_cents),
        written.out
    )
}
