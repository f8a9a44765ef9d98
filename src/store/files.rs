//! The stored files that rows name.

use super::sql::sql;
use super::{Conn, Result};
use crate::domain::word_enum;

word_enum! {
    FileRole { Original = "original", Display = "display", Run = "run", Release = "release" }
}

pub struct NamedFile {
    pub study: String,
    pub role: FileRole,
    /// Of the image, the run or the release.
    pub name: String,
    /// For a release, its manifest's.
    pub hash: String,
    /// Only a release has one.
    pub folder: String,
}

pub(super) type Columns = (String, String, String, String, String);

/// Withdrawn releases have no files.
pub(super) const NAMED: &str = "
    SELECT s.name, role, f.name, hash, folder
    FROM (SELECT study_id, 'original', name, original, '' FROM images
          UNION ALL SELECT study_id, 'display', name, display, '' FROM images
          UNION ALL SELECT study_id, 'run', id::text, file, '' FROM run_files
          UNION ALL SELECT study_id, 'release', name, checksum, folder FROM releases WHERE withdrawn_at IS NULL
    ) f (study_id, role, name, hash, folder)
    JOIN studies s ON s.id = f.study_id ORDER BY s.name, f.name, role DESC";

impl From<Columns> for NamedFile {
    fn from((study, role, name, hash, folder): Columns) -> Self {
        let role = role.parse().expect("the query gives only these roles");
        Self {
            study,
            role,
            name,
            hash,
            folder,
        }
    }
}

pub async fn named(conn: &mut Conn) -> Result<Vec<NamedFile>> {
    let rows: Vec<Columns> = sql(NAMED).all(conn).await?;
    Ok(rows.into_iter().map(Into::into).collect())
}
