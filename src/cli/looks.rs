use std::path::PathBuf;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{Context, running};
use crate::domain::ids::RunId;
use crate::services::jobs::Watch;
use crate::services::models::{self, Look, Looks};
use crate::services::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// A model's number from `model list` [default: the newest]
    #[arg(long, value_name = "N")]
    model: Option<i64>,
    /// The SVG file to write [default: exports/model-N-looks.svg]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (app, study) = context.study(&args.name).await?;
    let model = models::load(app, &study, args.model.map(RunId)).await?;
    let (run, watch) = (model.run, Watch::default());
    let rows = running::watched(&watch, models::looks(app, model, &watch)).await?;

    let out = args
        .out
        .unwrap_or_else(|| format!("exports/model-{run}-looks.svg").into());
    let sheet = Sheet {
        study: &study.name,
        run,
        rows: &rows,
    }
    .render()?;
    let folder = out.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(&out, sheet))
        .map_err(|cause| Error::file(&out, cause))?;
    let file = out.display().to_string();
    context.report(
        &json!({ "model": run, "file": file, "attributes": rows }),
        || format!("Wrote {file}. Open it in a browser."),
    )
}

/// A row of images for each attribute, with the patch drawn on each.
#[derive(Template)]
#[template(path = "looks.svg", escape = "html")]
struct Sheet<'a> {
    study: &'a str,
    run: RunId,
    rows: &'a [Looks],
}

impl Sheet<'_> {
    fn encoded(&self, look: &Look) -> String {
        BASE64_STANDARD.encode(&look.thumbnail)
    }
}
