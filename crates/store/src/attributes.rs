//! A study's vocabulary.

use domain::ids::{AttributeId, StudyId};
use domain::question::Question;
use domain::vocabulary::{Attribute, NewAttribute, Vocabulary};

use crate::prelude::*;
use crate::schema::{answers, attributes, exported_wordings, tasks};

row!(AttributeRow in attributes => Attribute {
    id: AttributeId,
    name: String,
    label: String,
    help: String,
    examples: Vec<String>,
    retired: bool,
});

#[derive(Insertable)]
#[diesel(table_name = attributes)]
struct NewAttributeRow<'a> {
    study_id: StudyId,
    name: &'a str,
    label: &'a str,
    help: &'a str,
}

pub async fn vocabulary(conn: &mut Conn, study: StudyId) -> Result<Vocabulary> {
    let query = attributes::table
        .filter(attributes::study_id.eq(study))
        .order(attributes::id)
        .select(AttributeRow::as_select());
    Ok(Vocabulary(from_rows(query.load(conn).await?)))
}

pub async fn insert(conn: &mut Conn, study: StudyId, new: &[NewAttribute]) -> Result<usize> {
    let rows = Vec::from_iter(
        new.iter()
            .map(|NewAttribute { name, help }| NewAttributeRow {
                study_id: study,
                name,
                label: name,
                help,
            }),
    );
    Ok(insert_into(attributes::table)
        .values(rows)
        .execute(conn)
        .await?)
}

pub async fn update(conn: &mut Conn, attribute: &Attribute) -> Result<usize> {
    Ok(diesel::update(attributes::table.find(attribute.id))
        .set((
            attributes::name.eq(&attribute.name),
            attributes::label.eq(&attribute.label),
            attributes::help.eq(&attribute.help),
            attributes::examples.eq(&attribute.examples),
            attributes::retired.eq(attribute.retired),
        ))
        .execute(conn)
        .await?)
}

/// How many answers were given with this attribute in view.
pub async fn answers_involving(
    conn: &mut Conn,
    study: StudyId,
    attribute: &Attribute,
) -> Result<i64> {
    let is_subject = tasks::attribute_id
        .eq(attribute.id)
        .or(tasks::second_attribute_id.eq(attribute.id));
    let is_option = tasks::question
        .eq_any(Question::offering_vocabulary())
        .and(tasks::options.contains(vec![&attribute.name]));
    Ok(answers::table
        .inner_join(tasks::table)
        .filter(tasks::study_id.eq(study))
        .filter(is_subject.or(is_option))
        .count()
        .get_result(conn)
        .await?)
}

/// The attributes that descriptions have their own phrases for, with those for more and for less.
pub async fn wordings(
    conn: &mut Conn,
    study: StudyId,
) -> Result<Vec<(AttributeId, String, String)>> {
    Ok(exported_wordings::view
        .filter(exported_wordings::study_id.eq(study))
        .select((
            exported_wordings::id,
            exported_wordings::more_phrase.assume_not_null(),
            exported_wordings::less_phrase.assume_not_null(),
        ))
        .load(conn)
        .await?)
}

pub async fn set_wording(
    conn: &mut Conn,
    attribute: AttributeId,
    phrases: Option<(&str, &str)>,
) -> Result<usize> {
    let (more, less) = phrases.unzip();
    Ok(diesel::update(attributes::table.find(attribute))
        .set((
            attributes::more_phrase.eq(more),
            attributes::less_phrase.eq(less),
        ))
        .execute(conn)
        .await?)
}
