//! Images' and sentences' vectors, computed or imported.

use std::collections::{HashMap, HashSet};

use domain::ids::ImageId;

use crate::prelude::*;
use crate::schema::{features, imported_features};

/// A way of computing vectors. Those of another version are never read.
#[derive(Clone, Debug)]
pub struct Series {
    pub kind: String,
    pub version: i32,
}

#[derive(Insertable)]
#[diesel(table_name = features)]
struct NewVector<'a> {
    kind: &'a str,
    version: i32,
    content: &'a str,
    vector: Vec<u8>,
}

/// Which of `contents` have a vector.
pub async fn present(
    conn: &mut Conn,
    series: &Series,
    contents: &[String],
) -> Result<HashSet<String>> {
    let found: Vec<String> = features::table
        .filter(features::kind.eq(&series.kind))
        .filter(features::version.eq(series.version))
        .filter(features::content.eq_any(contents))
        .select(features::content)
        .load(conn)
        .await?;
    Ok(found.into_iter().collect())
}

pub async fn get(
    conn: &mut Conn,
    series: &Series,
    contents: &[String],
) -> Result<HashMap<String, Vec<f32>>> {
    let rows: Vec<(String, Vec<u8>)> = features::table
        .filter(features::kind.eq(&series.kind))
        .filter(features::version.eq(series.version))
        .filter(features::content.eq_any(contents))
        .select((features::content, features::vector))
        .load(conn)
        .await?;
    let floats = |bytes: &[u8]| {
        bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect()
    };
    Ok(rows
        .into_iter()
        .map(|(content, bytes)| (content, floats(&bytes)))
        .collect())
}

/// Two runs may compute the same vectors at once. Inserting in one order keeps them from deadlock.
pub async fn put(
    conn: &mut Conn,
    series: &Series,
    contents: &[String],
    vectors: &[Vec<f32>],
) -> Result<()> {
    let mut rows = Vec::from_iter(contents.iter().zip(vectors).map(|(content, vector)| {
        NewVector {
            kind: &series.kind,
            version: series.version,
            content,
            vector: vector
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect(),
        }
    }));
    rows.sort_by_key(|row| row.content);
    for rows in rows.chunks(ROWS_AT_ONCE) {
        insert_into(features::table)
            .values(rows)
            .on_conflict_do_nothing()
            .execute(conn)
            .await?;
    }
    Ok(())
}

pub async fn imported(conn: &mut Conn, images: &[ImageId]) -> Result<HashMap<ImageId, Vec<f64>>> {
    let rows: Vec<(ImageId, Vec<f64>)> = imported_features::table
        .filter(imported_features::image_id.eq_any(images))
        .select((imported_features::image_id, imported_features::vector))
        .load(conn)
        .await?;
    Ok(rows.into_iter().collect())
}

pub async fn all_imported(conn: &mut Conn, images: &[ImageId]) -> Result<bool> {
    let wanted = HashSet::<_>::from_iter(images).len() as i64;
    let found = imported_features::table.filter(imported_features::image_id.eq_any(images));
    Ok(found.count().get_result::<i64>(conn).await? == wanted)
}
