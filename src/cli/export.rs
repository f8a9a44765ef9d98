use std::path::PathBuf;

use serde_json::json;

use super::{Context, terminal};
use crate::services::{Result, export};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// Where the files go; an earlier export there is replaced [default: a new folder below exports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[arg(long, default_value = "csv", value_parser = ["csv"])]
    format: String,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let folder = args.out.unwrap_or_else(|| export::default_folder(&study));
    let manifest = export::export(app, &study, &folder).await?;
    let report =
        json!({ "out": folder.to_string_lossy(), "format": args.format, "files": manifest.files });
    context.report(&report, || {
        let rows = manifest
            .files
            .iter()
            .map(|(name, file)| [name.clone(), file.rows.to_string()]);
        format!(
            "{}Written to {}, with manifest.json.",
            terminal::table(["file", "rows"], rows),
            folder.display()
        )
    })
}
