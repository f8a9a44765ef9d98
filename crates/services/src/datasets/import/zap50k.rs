//! UT-Zap50K's comparisons, categories and products, for the images that the study has.

use std::collections::HashMap;
use std::path::Path;

use domain::dataset::FileKind;
use domain::folds;
use domain::image::Image;
use domain::question::Question;
use domain::study::Study;
use domain::task::Subject;
use domain::text::counted;
use domain::worker::Source;
use formats::zap50k::{ATTRIBUTES, Zap50k};
use formats::{FileError, Layout, names, zap50k};
use store::bulk::Bulk;

use super::answers::{self, ParsedAnswers};
use super::{Import, Imported, KnownNames};
use crate::setup::images::Upload;
use crate::{Actor, App, Error, Result, blocking};

/// `path` is the folder of the `.mat` files, the one above it, or any of them.
pub async fn import(
    app: &App,
    actor: &Actor,
    study: &Study,
    path: &Path,
    dry_run: bool,
) -> Result<Imported> {
    let (file, path) = (path.display().to_string(), path.to_owned());
    let data = blocking(move || Ok(zap50k::read(&path)?)).await?;
    store(app, actor, study, file, data, dry_run).await
}

/// Takes the `.mat` files themselves, and ignores those that are not needed.
pub async fn import_uploads(
    app: &App,
    actor: &Actor,
    study: &Study,
    uploads: Vec<Upload>,
    dry_run: bool,
) -> Result<Imported> {
    let (folder, file) = (app.drafts().scratch()?, "UT-Zap50K");
    let data = blocking(move || {
        for upload in uploads {
            if let Some(name) = zap50k::known_file(&upload.name) {
                upload.draft.rename(&folder.path().join(name))?;
            }
        }
        let scratch = folder.path().display().to_string();
        zap50k::read(folder.path())
            .map_err(|error| Error::invalid(error.to_string().replace(&scratch, file)))
    });
    store(app, actor, study, file.into(), data.await?, dry_run).await
}

async fn store(
    app: &App,
    actor: &Actor,
    study: &Study,
    file: String,
    data: Zap50k,
    dry_run: bool,
) -> Result<Imported> {
    let request = Import {
        dry_run,
        ..Import::new(FileKind::Answers(Question::Comparison), &file, Vec::new())
    };
    let gather = move |known: &KnownNames, parsed: &mut ParsedAnswers, bulk: &mut Bulk| {
        let refuse = |reason| FileError::whole(&file, reason);
        let positions = positions(&data, known);
        if positions.iter().all(Option::is_none) {
            return Err(refuse(
                "the study has none of UT-Zap50K's images. They are found by their file names, such as 100627.72.jpg.",
            )
            .into());
        }
        let (images, mut notes) = labelled(&data, known, &positions, bulk.has_pairs()?);
        bulk.update_images(&images)?;
        notes.extend(gather_comparisons(&data, known, &positions, parsed).map_err(refuse)?);
        notes.extend(
            data.absent
                .iter()
                .map(|file| format!("There was no {file} to read.")),
        );
        notes.push(
            "UT-Zap50K is by Aron Yu and Kristen Grauman, for academic, non-commercial use only."
                .into(),
        );
        let layout = Layout {
            form: "UT-Zap50K's set of MATLAB files".into(),
            ..Layout::default()
        };
        Ok((notes, layout))
    };
    answers::import(app, actor, study, Question::Comparison, &request, gather).await
}

/// Each shoe's index among the study's images. Of two with one file name, the first is taken.
fn positions(data: &Zap50k, known: &KnownNames) -> Vec<Option<usize>> {
    let stem = |name: &str| {
        let file = name.rsplit('/').next().unwrap_or(name);
        // The metadata writes 100627-72 for 100627.72.jpg.
        names::fold(file.rsplit_once('.').map_or(file, |(stem, _)| stem)).replace('-', ".")
    };
    let images = known.images.iter().enumerate().rev();
    let by_stem: HashMap<String, usize> = images.map(|(n, image)| (stem(&image.name), n)).collect();
    let position = |shoe: &zap50k::Shoe| by_stem.get(&stem(&shoe.file_name)).copied();
    data.shoes.iter().map(position).collect()
}

/// A category or a group that the lead has set stays.
fn labelled(
    data: &Zap50k,
    known: &KnownNames,
    positions: &[Option<usize>],
    has_pairs: bool,
) -> (Vec<Image>, Vec<String>) {
    let (mut images, mut regrouped) = (known.images.clone(), false);
    for (shoe, position) in data.shoes.iter().zip(positions) {
        if let Some(image) = position.map(|position| &mut images[position]) {
            regrouped |= image.group_name.is_none();
            image.category.get_or_insert_with(|| shoe.category.clone());
            image.group_name.get_or_insert_with(|| shoe.product.clone());
        }
    }
    let mut notes = vec![format!(
        "UT-Zap50K has {} of the study's {}, and gives each a category and a product group.",
        positions.iter().flatten().count(),
        counted(images.len(), "image")
    )];
    if regrouped && !has_pairs {
        folds::reassign(&mut images, known.study.folds);
        notes.push("The folds were dealt again, so that each group lies in one.".into());
    }
    (images, notes)
}

fn gather_comparisons(
    data: &Zap50k,
    known: &KnownNames,
    positions: &[Option<usize>],
    parsed: &mut ParsedAnswers,
) -> std::result::Result<Vec<String>, &'static str> {
    let attributes = ATTRIBUTES.map(|names| {
        let position = names
            .iter()
            .find_map(|name| known.attribute_names.get(name));
        position.map(|position| known.vocabulary.0[position].id)
    });
    if attributes.iter().all(Option::is_none) {
        return Err(
            "the study has none of UT-Zap50K's attributes. Add open, pointy, sporty and comfort first.",
        );
    }
    let (mut other_images, mut other_attributes) = (0, [0; ATTRIBUTES.len()]);
    for (comparison, line) in data.comparisons.iter().zip(1..) {
        let image = |shoe: usize| positions[shoe].map(|position| known.images[position].id);
        let Some((left, right)) = image(comparison.left).zip(image(comparison.right)) else {
            other_images += 1;
            continue;
        };
        let Some(attribute) = attributes[comparison.attribute] else {
            other_attributes[comparison.attribute] += 1;
            continue;
        };
        let answer = match left < right {
            true => comparison.answer,
            false => Question::Comparison.kind().mirrored(comparison.answer),
        };
        let answer = (
            Subject::pair(left, right).about(attribute),
            answer.to_owned(),
        );
        parsed.add(
            line,
            answer,
            comparison.round.to_owned(),
            Some(Source::Human),
        );
    }
    let mut left_out = vec![(other_images, "images that the study lacks".to_owned())];
    let lacked = |names: &[&str]| format!("{:?}, which is not among its attributes", names[0]);
    left_out.extend(other_attributes.into_iter().zip(ATTRIBUTES.map(lacked)));
    let left_out = left_out.into_iter().filter(|(count, _)| *count > 0);
    let note = |(count, what)| format!("Left out: {} about {what}.", counted(count, "comparison"));
    Ok(left_out.map(note).collect())
}
