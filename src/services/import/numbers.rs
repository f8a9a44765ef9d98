//! Features and attribute scores that were computed elsewhere. A row replaces its image's values.

use std::collections::HashSet;

use super::{Changes, Import, Known};
use crate::domain::ids::ImageId;
use crate::domain::text::counted;
use crate::formats::matrix::{self, Blanks};
use crate::formats::{FileError, Layout};
use crate::services::Result;
use crate::store::{self, Conn};

pub(super) async fn features(
    tx: &mut Conn,
    known: Known,
    request: &Import,
) -> Result<(Changes, Layout)> {
    let (study, images) = (known.study.id, known.images.len());
    let read = request.read(move |table| {
        let columns = matrix::numeric_columns(table)?;
        let rows = matrix::read(
            table,
            "image",
            &known.image_names,
            &columns,
            Blanks::Refused,
        )?;
        if columns.is_empty() && !rows.is_empty() {
            return Err(table
                .refuse(
                    "no named column holds numbers. Put the features beside the column \"image\".",
                )
                .into());
        }
        Ok((columns, rows))
    });
    let ((columns, rows), mut layout) = read.await?;
    ignore_others(&mut layout, &columns);

    let stored = store::imports::feature_widths(tx, study).await?;
    let in_file: HashSet<ImageId> = rows.iter().map(|(image, _)| *image).collect();
    let kept: Vec<i32> = stored
        .iter()
        .filter(|(image, _)| !in_file.contains(image))
        .map(|(_, width)| *width)
        .collect();
    if let Some(width) = kept
        .first()
        .filter(|&&width| width as usize != columns.len() && !rows.is_empty())
    {
        let reason = format!(
            "it has {} an image, but the study has {width} for {} that it leaves out. \
             Use the same columns, or give a row for every image that has features.",
            counted(columns.len(), "feature"),
            counted(kept.len(), "image")
        );
        return Err(FileError::whole(&request.file, reason).into());
    }
    let written = store::imports::put_features(tx, &rows).await?;
    let mut changes = tally(
        rows.len(),
        written,
        stored.into_iter().map(|(image, _)| image),
    );
    if !rows.is_empty() {
        let covered = rows.len() + kept.len();
        changes.notes.push(format!(
            "{covered} of the study's {images} images have {} each.",
            counted(columns.len(), "feature")
        ));
    }
    Ok((changes, layout))
}

pub(super) async fn scores(
    tx: &mut Conn,
    known: Known,
    request: &Import,
) -> Result<(Changes, Layout)> {
    let (study, vocabulary) = (known.study.id, known.vocabulary.clone());
    let read = request.read(move |table| {
        let named = |column: (usize, String)| Some((known.attribute_names.get(&column.1)?, column));
        let (attributes, columns): (Vec<usize>, Vec<_>) =
            table.other_columns().filter_map(named).unzip();
        if attributes.is_empty() {
            let names = known.vocabulary.active_names().join(", ");
            return Err(table
                .refuse(format!(
                    "no column is named after an attribute. The study has: {names}."
                ))
                .into());
        }
        if attributes.iter().collect::<HashSet<_>>().len() < attributes.len() {
            return Err(table
                .refuse("two columns name the same attribute. Remove one.")
                .into());
        }
        let rows = matrix::read(table, "image", &known.image_names, &columns, Blanks::AsNan)?;
        Ok((attributes, columns, rows))
    });
    let ((attributes, columns, rows), mut layout) = read.await?;
    ignore_others(&mut layout, &columns);

    let mut scores = Vec::new();
    for (image, values) in &rows {
        let filled = attributes
            .iter()
            .zip(values)
            .filter(|(_, value)| !value.is_nan());
        scores
            .extend(filled.map(|(&attribute, &value)| (*image, vocabulary.0[attribute].id, value)));
    }
    let stored = store::imports::scored_images(tx, study).await?;
    let mut changes = tally(
        rows.len(),
        store::imports::put_scores(tx, &scores).await?,
        stored,
    );

    let blanks = rows.len() * columns.len() - scores.len();
    changes
        .notes
        .extend((blanks > 0).then(|| format!("{} gave no score.", counted(blanks, "empty cell"))));
    let absent = vocabulary
        .0
        .iter()
        .enumerate()
        .filter(|(position, a)| !a.retired && !attributes.contains(position));
    let absent: Vec<&str> = absent
        .map(|(_, attribute)| attribute.name.as_str())
        .collect();
    changes.notes.extend(
        (!absent.is_empty()).then(|| format!("The file has no column for: {}.", absent.join(", "))),
    );
    Ok((changes, layout))
}

fn ignore_others(layout: &mut Layout, used: &[(usize, String)]) {
    let used: HashSet<&String> = used.iter().map(|(_, name)| name).collect();
    layout.ignored_columns.retain(|name| !used.contains(name));
}

fn tally(rows: usize, written: Vec<ImageId>, stored: impl IntoIterator<Item = ImageId>) -> Changes {
    let written: HashSet<ImageId> = written.into_iter().collect();
    let changed = stored
        .into_iter()
        .filter(|image| written.contains(image))
        .count();
    Changes {
        rows,
        added: written.len() - changed,
        changed,
        ..Changes::default()
    }
}
