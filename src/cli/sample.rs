use domain::question::Question;
use domain::question::preference::Basis;
use domain::text::counted;
use services::Result;
use services::models::preferences;
use services::setup::sampling;
use services::setup::sampling::SampleRequest;

use super::Context;
use super::terminal::one_of;

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// How many tasks in all; attributes or categories share them evenly
    #[arg(long, value_name = "N")]
    count: usize,
    #[arg(long, default_value = "prominence", value_parser = one_of(Question::ALL))]
    question: Question,
    /// The same seed gives the same tasks on the same study
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Ask only about this attribute; repeat it for several
    #[arg(long = "attribute", value_name = "NAME")]
    attributes: Vec<String>,
    /// Judges for each of these tasks [default: the study's number for the question]
    #[arg(long, value_name = "N")]
    judges: Option<i32>,
    /// For preference tasks: the model on new pairs, or the judges' own votes [default: model]
    #[arg(long, value_parser = one_of(Basis::ALL))]
    described_by: Option<Basis>,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let Args {
        name,
        count,
        question,
        seed,
        attributes,
        judges,
        described_by,
    } = args;
    let (app, study) = context.study(&name).await?;
    let request = SampleRequest {
        question,
        count,
        seed,
        attributes,
        judges,
        described_by,
    };
    let from_model = preferences::subjects_for(app, &study, &request).await?;
    let sampled = sampling::sample(app, &context.actor, &study, &request, from_model).await?;
    context.report(&sampled, || {
        format!(
            "Added {} with {} each; the study has {}.\n{}\nNext, get the workers' link: prominent link {:?}",
            counted(sampled.added, &format!("{question} task")),
            counted(sampled.judges, "judge"),
            sampled.tasks, super::undo::advice(&study.name, sampled.undo),
            study.name,
        )
    })
}
