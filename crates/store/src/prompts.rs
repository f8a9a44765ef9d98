//! The wordings that workers were given. Invariant: a batch keeps the one that it was leased with.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use domain::ids::{AssignmentId, StudyId};
use domain::question::Question;

use crate::prelude::*;
use crate::schema::{assignment_prompts, counted_answers, prompts};

#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = prompts)]
pub struct Prompt {
    pub id: i64,
    pub question: Question,
    pub version: i32,
    pub text: String,
    pub first_shown_at: DateTime<Utc>,
}

pub async fn pin(
    conn: &mut Conn,
    assignment: AssignmentId,
    study: StudyId,
    question: Question,
    prompt: &str,
) -> Result<()> {
    diesel::select(functions::pin_prompt(assignment, study, question, prompt))
        .execute(conn)
        .await?;
    Ok(())
}

/// `None` for a batch from an earlier release whose wording is not known.
pub async fn pinned(conn: &mut Conn, assignment: AssignmentId) -> Result<Option<String>> {
    let query = assignment_prompts::table
        .find(assignment)
        .inner_join(prompts::table)
        .select(prompts::text);
    Ok(query.get_result(conn).await.optional()?)
}

/// Oldest first.
pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Prompt>> {
    Ok(prompts::table
        .filter(prompts::study_id.eq(study))
        .order(prompts::id)
        .select(Prompt::as_select())
        .load(conn)
        .await?)
}

/// By the prompt's id.
pub async fn counted_answers(conn: &mut Conn, study: StudyId) -> Result<HashMap<i64, i64>> {
    let is_its_batch =
        counted_answers::assignment_id.eq(assignment_prompts::assignment_id.nullable());
    let counts: Vec<(i64, i64)> = assignment_prompts::table
        .inner_join(counted_answers::view.on(is_its_batch))
        .filter(counted_answers::study_id.eq(study))
        .group_by(assignment_prompts::prompt_id)
        .select((assignment_prompts::prompt_id, count_star()))
        .load(conn)
        .await?;
    Ok(HashMap::from_iter(counts))
}
