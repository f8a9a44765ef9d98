use services::Result;
use services::workers::quality;
use services::workers::quality::{PassCount, WorkerReport};

use super::Context;
use super::terminal::table;

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// List only the workers who have a flag
    #[arg(long)]
    flagged: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let mut workers = quality::workers(app, &study).await?;
    workers.retain(|report| !args.flagged || !report.work.flags.is_empty());
    context.report(&workers, || {
        if workers.is_empty() {
            return if args.flagged { "No worker has a flag." } else { "The study has no workers yet." }.into();
        }
        let header = ["worker", "answers", "counted", "median s", "attention", "gold", "repeats", "flags", "status"];
        let mut text = table(header, workers.iter().map(row));
        for WorkerReport { worker, work } in workers.iter().filter(|report| !report.work.flags.is_empty()) {
            text += &format!("\n{}\n", worker.external_id);
            text.extend(work.flags.iter().map(|flag| format!("  {}\n", flag.evidence)));
        }
        if workers.iter().any(|report| !report.work.flags.is_empty() && report.worker.excluded_at.is_none()) {
            text += &format!(
                "\nA flag changes nothing. `prominent worker exclude {:?} WORKER` takes a worker's answers out of the data.",
                study.name
            );
        }
        text
    })
}

fn row(report: &WorkerReport) -> [String; 9] {
    let passes = |PassCount { passed, taken }| {
        if taken == 0 {
            "-".into()
        } else {
            format!("{passed}/{taken}")
        }
    };
    [
        report.worker.external_id.clone(),
        report.work.answers.to_string(),
        report.work.counted.to_string(),
        report
            .work
            .median_ms
            .map_or("-".into(), |ms| format!("{:.1}", f64::from(ms) / 1000.0)),
        passes(report.work.attention),
        passes(report.work.gold),
        passes(report.work.repeats),
        report.work.flags.len().to_string(),
        if report.worker.excluded_at.is_some() {
            "excluded"
        } else {
            "included"
        }
        .into(),
    ]
}
