//! The files that hold no answers.

use super::folder::Draft;
use crate::domain::dataset::FileKind;
use crate::domain::image::Image;
use crate::domain::study::Study;
use crate::domain::vocabulary::{Attribute, Vocabulary};
use crate::formats::writer::Cell;
use crate::services::Result;
use crate::store::{self, Conn};

pub(super) fn about_images(draft: &mut Draft, images: &[Image]) -> Result<()> {
    for kind in [FileKind::Folds, FileKind::Groups, FileKind::Categories] {
        let mut sheet = draft.sheet(kind.as_str(), kind.columns());
        for image in images {
            let value = match kind {
                FileKind::Folds => Some(Cell::Integer(image.fold.into())),
                FileKind::Groups => image.group_name.as_deref().map(Cell::Text),
                _ => image.category.as_deref().map(Cell::Text),
            };
            if let Some(value) = value {
                sheet.row([Cell::Text(&image.name), value]);
            }
        }
        draft.close(sheet)?;
    }
    Ok(())
}

/// In the form that `study create` reads. Retired attributes are there too, as answers name them.
pub(super) fn attributes(draft: &mut Draft, vocabulary: &Vocabulary) -> Result<()> {
    let line = |Attribute { name, help, .. }: &Attribute| match help.as_str() {
        "" => name.clone(),
        _ => format!("{name} | {help}"),
    };
    draft.lines(
        "attributes.txt",
        &Vec::from_iter(vocabulary.0.iter().map(line)),
    )
}

pub(super) async fn pairs(conn: &mut Conn, draft: &mut Draft, study: &Study) -> Result<()> {
    let mut sheet = draft.sheet(FileKind::Pairs.as_str(), FileKind::Pairs.columns());
    store::exports::pairs(conn, study.id, |(left, right)| {
        sheet.row([Cell::Text(&left), Cell::Text(&right)])
    })
    .await?;
    draft.close(sheet)
}

/// The features and scores that were imported, without which a model could not be trained again.
pub(super) async fn numbers(
    conn: &mut Conn,
    draft: &mut Draft,
    study: &Study,
    vocabulary: &Vocabulary,
) -> Result<()> {
    let header = |names: Vec<String>| [vec!["image".to_owned()], names].concat();

    let mut sheet = None;
    store::exports::features(conn, study.id, |(image, vector)| {
        let names = || (1..=vector.len()).map(|n| format!("f{n}")).collect();
        let sheet =
            sheet.get_or_insert_with(|| draft.sheet(FileKind::Features.as_str(), &header(names())));
        sheet.row(
            [Cell::Text(&image)]
                .into_iter()
                .chain(vector.iter().copied().map(Cell::Number)),
        );
    })
    .await?;
    sheet.map(|sheet| draft.close(sheet)).transpose()?;

    let names = vocabulary
        .0
        .iter()
        .map(|attribute| attribute.name.clone())
        .collect();
    let mut sheet = draft.sheet(FileKind::Scores.as_str(), &header(names));
    store::exports::scores(conn, study.id, |(image, scores)| {
        let scores = scores
            .into_iter()
            .map(|score| score.map_or(Cell::Text(""), Cell::Number));
        sheet.row([Cell::Text(&image)].into_iter().chain(scores));
    })
    .await?;
    draft.close(sheet)
}
