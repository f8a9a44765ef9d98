//! What models and experiments learn from, besides the images themselves.

use domain::ids::{AttributeId, ImageId, StudyId};
use domain::question::Question;
use serde_json::Value;
use sql_types::{Array, BigInt, Integer, Text};

use crate::prelude::*;
use crate::schema::{imported_scores, places, tasks};

/// How many counted answers of one value a task has.
#[derive(Clone, Debug, QueryableByName)]
#[diesel(table_name = tasks)]
pub struct Tally {
    pub question: Question,
    pub left_image: Option<ImageId>,
    pub right_image: Option<ImageId>,
    pub attribute_id: Option<AttributeId>,
    pub second_attribute_id: Option<AttributeId>,
    pub category: Option<String>,
    #[diesel(sql_type = Text)]
    pub value: String,
    #[diesel(sql_type = Integer)]
    pub answers: i32,
}

pub async fn tallies(
    conn: &mut Conn,
    study: StudyId,
    questions: &[Question],
) -> Result<Vec<Tally>> {
    Ok(sql_query(include_str!("sql/tallies.sql"))
        .bind::<BigInt, _>(study)
        .bind::<Array<Text>, _>(questions)
        .load(conn)
        .await?)
}

/// Each task's detail, and the answer on each of its places that has one.
pub async fn answers_with_detail(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
) -> Result<Vec<(Option<Value>, Vec<Option<String>>)>> {
    Ok(tasks::table
        .inner_join(places::table)
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq(question))
        .group_by(tasks::id)
        .select((
            tasks::detail,
            functions::array_agg::<sql_types::Nullable<Text>, _>(places::value),
        ))
        .load(conn)
        .await?)
}

pub async fn imported_scores(
    conn: &mut Conn,
    images: &[ImageId],
) -> Result<Vec<(ImageId, AttributeId, f64)>> {
    Ok(imported_scores::table
        .filter(imported_scores::image_id.eq_any(images))
        .select((
            imported_scores::image_id,
            imported_scores::attribute_id,
            imported_scores::score,
        ))
        .load(conn)
        .await?)
}
