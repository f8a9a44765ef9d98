//! The stored files that rows name.

use domain::word_enum;
use sql_types::Text;

use crate::prelude::*;

pub(crate) const NAMED: &str = include_str!("sql/named_files.sql");

word_enum! {
    FileRole { Original, Display, Run, Release }
}

#[derive(QueryableByName)]
pub struct NamedFile {
    #[diesel(sql_type = Text)]
    pub study: String,
    #[diesel(sql_type = Text, deserialize_as = String)]
    pub role: FileRole,
    /// Of the image, the run or the release.
    #[diesel(sql_type = Text)]
    pub name: String,
    /// For a release, its manifest's.
    #[diesel(sql_type = Text)]
    pub hash: String,
    /// Only a release has one.
    #[diesel(sql_type = Text)]
    pub folder: String,
}

impl From<String> for FileRole {
    fn from(word: String) -> Self {
        word.parse().expect("the query gives only these roles")
    }
}

pub async fn named(conn: &mut Conn) -> Result<Vec<NamedFile>> {
    Ok(sql_query(NAMED).load(conn).await?)
}
