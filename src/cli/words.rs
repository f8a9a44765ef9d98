use services::Result;
use services::results::discovery;
use services::results::discovery::Word;

use super::Context;
use super::terminal::table;

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// How many to list
    #[arg(long, default_value_t = 50)]
    limit: usize,
}

const VARIANTS_SHOWN: usize = 4;

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let mut words = discovery::words(app, &study).await?;
    words.truncate(args.limit);
    let name = &study.name;
    context.report(&words, || {
        if words.is_empty() {
            return format!("Nobody has typed a difference yet. Ask with `prominent sample {name:?} --question discovery --count 100`.");
        }
        let header = ["word", "mentions", "share", "workers", "in vocabulary", "also typed as"];
        format!("{}\nPick the vocabulary with `prominent attribute add {name:?} WORD...`.", table(header, words.iter().map(row)))
    })
}

fn row(
    Word {
        candidate,
        share,
        in_vocabulary,
    }: &Word,
) -> [String; 6] {
    let others = candidate
        .variants
        .iter()
        .filter(|&form| *form != candidate.word);
    [
        candidate.word.clone(),
        candidate.mentions.to_string(),
        format!("{:.1}%", 100.0 * share),
        candidate.workers.to_string(),
        if *in_vocabulary { "yes" } else { "no" }.into(),
        Vec::from_iter(others.take(VARIANTS_SHOWN).map(String::as_str)).join(", "),
    ]
}
