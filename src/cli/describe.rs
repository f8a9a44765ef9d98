//! `describe` and `refer`, and how they and `search` take images.

use std::path::Path;
use std::sync::Arc;

use super::{Context, running};
use crate::domain::ids::RunId;
use crate::services::applications::Lens;
use crate::services::applications::describing::{self, USUAL_STATEMENTS};
use crate::services::jobs::Watch;
use crate::services::{Error, Result, images};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    study: StudyModel,
    /// An image's name in the study, or a path to any image
    left: String,
    right: String,
    /// How many differences to name, at most
    #[arg(short, default_value_t = USUAL_STATEMENTS)]
    k: usize,
}

#[derive(clap::Args)]
pub struct ReferArgs {
    #[command(flatten)]
    study: StudyModel,
    /// The image to single out: its name in the study, or a path
    target: String,
    /// The other images in view
    #[arg(required = true)]
    others: Vec<String>,
}

#[derive(clap::Args)]
pub struct StudyModel {
    name: String,
    /// A model's number from `model list` [default: the newest]
    #[arg(long, value_name = "N")]
    model: Option<i64>,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (lens, watch) = (args.study.open(context).await?, Watch::default());
    let (left, right) = (
        reference(&lens, &args.left).await?,
        reference(&lens, &args.right).await?,
    );
    let description = running::watched(
        &watch,
        describing::describe(&lens, &left, &right, args.k, &watch),
    )
    .await?;
    context.report(&description, || description.text.clone())
}

pub async fn refer(args: ReferArgs, context: &Context) -> Result<()> {
    let (lens, watch) = (args.study.open(context).await?, Watch::default());
    let mut references = Vec::new();
    for image in [&args.target].into_iter().chain(&args.others) {
        references.push(reference(&lens, image).await?);
    }
    let target = running::watched(&watch, describing::single_out(&lens, &references, &watch))
        .await?
        .remove(0);
    let none = |reason: &String| format!("No short statement singles it out. {reason}");
    context.report(&target, || {
        target
            .text
            .clone()
            .or(target.reason.as_ref().map(none))
            .unwrap_or_default()
    })
}

impl StudyModel {
    pub async fn open(&self, context: &Context) -> Result<Arc<Lens>> {
        let (app, study) = context.study(&self.name).await?;
        Lens::open(app, &study, self.model.map(RunId))
            .await
            .map(Arc::new)
    }
}

/// What services call an image that was given by name or by path. The study's names come first.
pub async fn reference(lens: &Lens, given: &str) -> Result<String> {
    let path = Path::new(given);
    if !path.is_file() {
        return Ok(given.to_owned());
    }
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    let (name, hash) = (
        crate::domain::image::normal_name(given),
        crate::blobs::hash(&bytes),
    );
    // The study's own copy of a file has its features already, and they may be imported ones.
    let own = images::list(&lens.app, &lens.study).await?;
    let named = own.iter().find(|image| image.name == name);
    if let Some(image) = named.or_else(|| own.iter().find(|image| image.original == hash)) {
        return Ok(image.name.clone());
    }
    let watch = Watch::default();
    Ok(
        running::watched(&watch, lens.upload(given.to_owned(), bytes, &watch))
            .await?
            .reference,
    )
}
