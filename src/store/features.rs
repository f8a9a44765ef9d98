use std::collections::{HashMap, HashSet};

use super::sql::sql;
use super::types::Bytes;
use super::{Conn, Result};
use crate::domain::ids::ImageId;

/// A way of computing vectors. Those of another version are never read.
#[derive(Clone, Debug)]
pub struct Series {
    pub kind: String,
    pub version: i32,
}

/// Which of `contents` have a vector.
pub async fn present(
    conn: &mut Conn,
    series: &Series,
    contents: &[String],
) -> Result<HashSet<String>> {
    let query =
        sql("SELECT content FROM features WHERE kind = $1 AND version = $2 AND content = ANY ($3)");
    let found = query
        .bind(&series.kind)
        .bind(series.version)
        .bind(contents)
        .all(conn)
        .await?;
    Ok(found.into_iter().collect())
}

pub async fn get(
    conn: &mut Conn,
    series: &Series,
    contents: &[String],
) -> Result<HashMap<String, Vec<f32>>> {
    let query = sql(
        "SELECT content, vector FROM features WHERE kind = $1 AND version = $2 AND content = ANY ($3)",
    );
    let rows: Vec<(String, Bytes)> = query
        .bind(&series.kind)
        .bind(series.version)
        .bind(contents)
        .all(conn)
        .await?;
    let floats = |bytes: Bytes| {
        bytes
            .0
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect()
    };
    Ok(rows
        .into_iter()
        .map(|(content, bytes)| (content, floats(bytes)))
        .collect())
}

/// Two runs may compute the same vectors at once. Inserting in one order keeps them from deadlock.
pub async fn put(
    conn: &mut Conn,
    series: &Series,
    contents: &[String],
    vectors: &[Vec<f32>],
) -> Result<()> {
    let bytes = |vector: &Vec<f32>| {
        Bytes(
            vector
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect(),
        )
    };
    sql("INSERT INTO features (kind, version, content, vector)
         SELECT $1, $2, * FROM unnest($3, $4) ORDER BY 3
         ON CONFLICT DO NOTHING")
    .bind(&series.kind)
    .bind(series.version)
    .bind(contents)
    .bind(Vec::from_iter(vectors.iter().map(bytes)))
    .execute(conn)
    .await?;
    Ok(())
}

pub async fn imported(conn: &mut Conn, images: &[ImageId]) -> Result<HashMap<ImageId, Vec<f64>>> {
    let query = sql("SELECT image_id, vector FROM imported_features WHERE image_id = ANY ($1)");
    let rows: Vec<(ImageId, Vec<f64>)> = query.bind(images).all(conn).await?;
    Ok(rows.into_iter().collect())
}

pub async fn all_imported(conn: &mut Conn, images: &[ImageId]) -> Result<bool> {
    sql("SELECT NOT EXISTS (SELECT unnest($1) EXCEPT SELECT image_id FROM imported_features)")
        .bind(images)
        .one(conn)
        .await
}
