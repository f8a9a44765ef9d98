use super::sql::{from_row, select, sql};
use super::{Conn, Result};
use crate::domain::ids::StudyId;
use crate::domain::vocabulary::{Attribute, NewAttribute, Vocabulary};

from_row!(Attribute {
    id,
    name,
    label,
    help,
    examples,
    retired
});

pub async fn vocabulary(conn: &mut Conn, study: StudyId) -> Result<Vocabulary> {
    let attributes =
        select::<Attribute>("FROM attributes WHERE study_id = $1 ORDER BY id").bind(study);
    Ok(Vocabulary(attributes.all(conn).await?))
}

pub async fn insert(conn: &mut Conn, study: StudyId, attributes: &[NewAttribute]) -> Result<usize> {
    let (names, helps): (Vec<_>, Vec<_>) = attributes.iter().map(|a| (&a.name, &a.help)).unzip();
    sql("INSERT INTO attributes (study_id, name, label, help)
         SELECT $1, name, name, help FROM unnest($2, $3) AS new (name, help)")
    .bind(study)
    .bind(names)
    .bind(helps)
    .execute(conn)
    .await
}

pub async fn update(conn: &mut Conn, attribute: &Attribute) -> Result<usize> {
    sql("UPDATE attributes SET label = $2, help = $3, examples = $4, retired = $5 WHERE id = $1")
        .bind(attribute.id)
        .bind(&attribute.label)
        .bind(&attribute.help)
        .bind(&attribute.examples)
        .bind(attribute.retired)
        .execute(conn)
        .await
}

/// How many answers were given with this attribute in view.
pub async fn answers_involving(
    conn: &mut Conn,
    study: StudyId,
    attribute: &Attribute,
) -> Result<i64> {
    sql(
        "SELECT count(*) FROM answers a JOIN tasks t ON t.id = a.task_id
         WHERE t.study_id = $1 AND ($2 IN (t.attribute_id, t.second_attribute_id)
                                    OR t.question = 'prominence' AND $3 = ANY (t.options))",
    )
    .bind(study)
    .bind(attribute.id)
    .bind(&attribute.name)
    .one(conn)
    .await
}
