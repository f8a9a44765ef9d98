//! Imports of all but answers. Each runs inside the import's one transaction.

use diesel::dsl::cardinality;
use domain::ids::{AttributeId, ChangeId, ImageId, StudyId};
use domain::image::Image;
use sql_types::{Array, BigInt, Integer, Nullable, Text};

use crate::prelude::*;
use crate::schema::{attributes, images, imported_features, imported_scores, tasks};

/// In one statement, which bounds the memory on both sides.
const NUMBERS_AT_ONCE: usize = 200_000;

pub async fn has_tasks(conn: &mut Conn, study: StudyId) -> Result<bool> {
    Ok(
        diesel::select(exists(tasks::table.filter(tasks::study_id.eq(study))))
            .get_result(conn)
            .await?,
    )
}

/// Stores each image's fold, group and category. Unseen montages follow the categories.
pub async fn update_images(conn: &mut Conn, study: StudyId, images: &[Image]) -> Result<usize> {
    let changed = sql_query(include_str!("sql/update_image_labels.sql"))
        .bind::<Array<BigInt>, _>(Vec::from_iter(images.iter().map(|image| image.id)))
        .bind::<Array<Integer>, _>(Vec::from_iter(images.iter().map(|image| image.fold)))
        .bind::<Array<Nullable<Text>>, _>(Vec::from_iter(
            images.iter().map(|image| &image.group_name),
        ))
        .bind::<Array<Nullable<Text>>, _>(Vec::from_iter(
            images.iter().map(|image| &image.category),
        ))
        .execute(conn)
        .await?;
    let (_, has_montages) = has_pairs_and_categories(conn, study).await?;
    if changed > 0 && has_montages {
        crate::collection::lock(conn, study).await?;
        crate::tasks::refresh(conn, study).await?;
    }
    Ok(changed)
}

/// Whether any task is about a pair of images, and whether any is about a category.
pub async fn has_pairs_and_categories(conn: &mut Conn, study: StudyId) -> Result<(bool, bool)> {
    let own = tasks::table.filter(tasks::study_id.eq(study));
    let query = diesel::select((
        exists(own.filter(tasks::right_image.is_not_null())),
        exists(own.filter(tasks::category.is_not_null())),
    ));
    Ok(query.get_result(conn).await?)
}

/// Each image that has imported features, with how many.
pub async fn feature_widths(conn: &mut Conn, study: StudyId) -> Result<Vec<(ImageId, i32)>> {
    Ok(imported_features::table
        .inner_join(images::table)
        .filter(images::study_id.eq(study))
        .select((
            images::id,
            cardinality::<Array<sql_types::Double>, _>(imported_features::vector),
        ))
        .load(conn)
        .await?)
}

/// All rows have one length. Returns the images whose features are new or different.
pub async fn put_features(
    conn: &mut Conn,
    change: ChangeId,
    rows: &[(ImageId, Vec<f64>)],
) -> Result<Vec<ImageId>> {
    use imported_features::{image_id, table, vector};
    let images = Vec::from_iter(rows.iter().map(|(image, _)| image));
    diesel::select(functions::keep_features(change, images))
        .execute(conn)
        .await?;
    let width = rows.first().map_or(1, |(_, numbers)| numbers.len());
    let mut written = Vec::new();
    for chunk in rows.chunks(NUMBERS_AT_ONCE.div_ceil(width).min(ROWS_AT_ONCE)) {
        let rows = Vec::from_iter(
            chunk
                .iter()
                .map(|(image, numbers)| (image_id.eq(*image), vector.eq(numbers))),
        );
        let upsert = insert_into(table)
            .values(rows)
            .on_conflict(image_id)
            .do_update()
            .set(vector.eq(excluded(vector)));
        let changed = upsert_where(upsert, vector.ne(excluded(vector))).returning(image_id);
        written.extend(changed.load::<ImageId>(conn).await?);
    }
    Ok(written)
}

pub async fn scored_images(conn: &mut Conn, study: StudyId) -> Result<Vec<ImageId>> {
    Ok(images::table
        .filter(images::study_id.eq(study))
        .filter(exists(
            imported_scores::table.filter(imported_scores::image_id.eq(images::id)),
        ))
        .select(images::id)
        .load(conn)
        .await?)
}

/// Returns the image of each score that is new or different.
pub async fn put_scores(
    conn: &mut Conn,
    change: ChangeId,
    scores: &[(ImageId, AttributeId, f64)],
) -> Result<Vec<ImageId>> {
    use imported_scores::{attribute_id, image_id, score, table};
    let mut written = Vec::new();
    for chunk in scores.chunks(ROWS_AT_ONCE) {
        let (images, attributes): (Vec<_>, Vec<_>) = chunk
            .iter()
            .map(|&(image, attribute, _)| (image, attribute))
            .unzip();
        diesel::select(functions::keep_scores(change, images, attributes))
            .execute(conn)
            .await?;
        let rows = Vec::from_iter(chunk.iter().map(|&(image, attribute, value)| {
            (
                image_id.eq(image),
                attribute_id.eq(attribute),
                score.eq(value),
            )
        }));
        let upsert = insert_into(table)
            .values(rows)
            .on_conflict((image_id, attribute_id))
            .do_update()
            .set(score.eq(excluded(score)));
        let changed = upsert_where(upsert, score.ne(excluded(score))).returning(image_id);
        written.extend(changed.load::<ImageId>(conn).await?);
    }
    Ok(written)
}

/// The images without imported features, where those are needed, or without one of these scores.
pub async fn lacking_numbers(
    conn: &mut Conn,
    study: StudyId,
    features: bool,
    scores: &[String],
) -> Result<Vec<ImageId>> {
    let own = images::table
        .filter(images::study_id.eq(study))
        .select(images::id);
    let mut lacking = Vec::new();
    if features {
        let vectors = imported_features::table.filter(imported_features::image_id.eq(images::id));
        lacking = own.filter(not(exists(vectors))).load(conn).await?;
    }
    if !scores.is_empty() {
        let scored = imported_scores::table
            .inner_join(attributes::table)
            .filter(imported_scores::image_id.eq(images::id))
            .filter(attributes::name.eq_any(scores))
            .count();
        lacking.extend(
            own.filter(scored.single_value().lt(scores.len() as i64))
                .load::<ImageId>(conn)
                .await?,
        );
    }
    lacking.sort_unstable();
    lacking.dedup();
    Ok(lacking)
}
