use std::path::PathBuf;

use super::Context;
use super::terminal::one_of;
use crate::domain::dataset::FileKind;
use crate::domain::text::counted;
use crate::domain::worker::Source;
use crate::services::import::{self, Import, Imported};
use crate::services::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = columns_help())]
pub struct Args {
    name: String,
    #[arg(value_parser = one_of(FileKind::ALL))]
    kind: FileKind,
    /// A table separated by commas, semicolons or tabs
    file: PathBuf,
    /// Check the file and show what would happen, but store nothing
    #[arg(long)]
    dry_run: bool,
    /// What produced the answers [default: the file's label_source column, or human]
    #[arg(long, value_parser = one_of(Source::ALL))]
    source: Option<Source>,
    /// Judges in all for each task that this adds; workers fill the places left [default: the
    /// study's number for pairs and votes, and else no more than the file has]
    #[arg(long, value_name = "N")]
    judges: Option<i32>,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let bytes = std::fs::read(&args.file).map_err(|error| Error::file(&args.file, error))?;
    let (app, study) = context.study(&args.name).await?;
    let request = Import {
        source: args.source,
        judges: args.judges,
        dry_run: args.dry_run,
        ..Import::new(args.kind, args.file.display().to_string(), bytes)
    };
    let imported = import::import(app, &context.actor, &study, &request).await?;
    context.report(&imported, || text(&imported))
}

fn text(
    Imported {
        kind,
        dry_run,
        changes,
        layout,
        ..
    }: &Imported,
) -> String {
    let mut outcomes = vec![format!("{} added", changes.added)];
    outcomes.extend((changes.changed > 0).then(|| format!("{} changed", changes.changed)));
    outcomes
        .extend((changes.unchanged > 0).then(|| format!("{} there already", changes.unchanged)));
    for (count, noun) in [
        (changes.new_tasks, "new task"),
        (changes.new_workers, "new worker"),
    ] {
        outcomes.extend((count > 0).then(|| counted(count, noun)));
    }
    let mut lines = vec![format!(
        "Read {} of {kind}: {}.",
        counted(changes.rows, "row"),
        outcomes.join(", ")
    )];
    if !layout.ignored_columns.is_empty() {
        lines.push(format!(
            "Columns not used: {}.",
            layout.ignored_columns.join(", ")
        ));
    }
    lines.extend(changes.notes.iter().cloned());
    if *dry_run {
        lines.push(format!(
            "The file is {}, separated by {}s, with its header in row {}.\nThis was a dry run: nothing was stored.",
            layout.encoding, layout.separator, layout.header_row
        ));
    }
    lines.join("\n")
}

fn columns_help() -> String {
    let line = |kind: &FileKind| {
        let rest = match kind {
            FileKind::Features => ", then any number of numeric columns",
            FileKind::Scores => ", then a column per attribute",
            _ => "",
        };
        format!("\n  {kind:<12} {}{rest}", kind.columns().join(","))
    };
    format!(
        "Columns:{}",
        FileKind::ALL.iter().map(line).collect::<String>()
    )
}
