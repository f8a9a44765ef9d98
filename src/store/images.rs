use super::sql::{from_row, select, sql};
use super::{Conn, Result};
use crate::domain::ids::{ImageId, StudyId};
use crate::domain::image::{Image, NewImage};

from_row!(Image {
    id,
    name,
    original,
    display,
    width,
    height,
    fold,
    group_name,
    category,
    withdrawn
});

/// In the order they were added.
pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Image>> {
    select::<Image>("FROM images WHERE study_id = $1 ORDER BY id")
        .bind(study)
        .all(conn)
        .await
}

pub async fn by_name(conn: &mut Conn, study: StudyId, name: &str) -> Result<Option<Image>> {
    select::<Image>("FROM images WHERE study_id = $1 AND name = $2")
        .bind(study)
        .bind(name)
        .optional(conn)
        .await
}

pub async fn count(conn: &mut Conn, study: StudyId) -> Result<i64> {
    sql("SELECT count(*) FROM images WHERE study_id = $1")
        .bind(study)
        .one(conn)
        .await
}

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    images: &[NewImage],
    folds: &[i32],
) -> Result<usize> {
    sql(
        "INSERT INTO images (study_id, name, original, display, width, height, fold)
         SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7)",
    )
    .bind(study)
    .bind(Vec::from_iter(images.iter().map(|image| &image.name)))
    .bind(Vec::from_iter(images.iter().map(|image| &image.original)))
    .bind(Vec::from_iter(images.iter().map(|image| &image.display)))
    .bind(Vec::from_iter(images.iter().map(|image| image.width)))
    .bind(Vec::from_iter(images.iter().map(|image| image.height)))
    .bind(folds)
    .execute(conn)
    .await
}

pub async fn set_withdrawn(conn: &mut Conn, image: ImageId, withdrawn: bool) -> Result<usize> {
    sql("UPDATE images SET withdrawn = $2 WHERE id = $1")
        .bind(image)
        .bind(withdrawn)
        .execute(conn)
        .await
}

pub async fn displays(conn: &mut Conn, images: &[ImageId]) -> Result<Vec<(ImageId, String)>> {
    sql("SELECT image, (SELECT display FROM images WHERE id = image) FROM unnest($1) image")
        .bind(images)
        .all(conn)
        .await
}

/// Nine of a category's images. Ordering by hash makes the pick arbitrary, and the same for all.
pub async fn montage(
    conn: &mut Conn,
    study: StudyId,
    category: &str,
) -> Result<Vec<(ImageId, String)>> {
    sql(
        "SELECT id, display FROM images WHERE study_id = $1 AND category = $2 AND NOT withdrawn
         ORDER BY display, id LIMIT 9",
    )
    .bind(study)
    .bind(category)
    .all(conn)
    .await
}
