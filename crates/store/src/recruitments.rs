//! Studies on Prolific, and their submissions beside our assignments.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use diesel::dsl::case_when;
use domain::assignment::Outcome;
use domain::ids::{LinkId, StudyId};
use domain::recruitment::{PaymentState, Recruitment, Submission, SubmissionStatus};
use domain::study::StudyState;
use sql_types::{BigInt, Bool, Double, Integer, Nullable, Text};

use crate::prelude::*;
use crate::schema::{assignments, recruitments, studies, submissions};

row!(RecruitmentRow in recruitments => Recruitment {
    study_id: StudyId,
    link_id: LinkId,
    remote_id: Option<String>,
    status: String,
    title: String,
    places: i32,
    minutes: i32,
    currency: String,
    reward: i64,
    cost: i64,
    budget: i64,
    synced_at: Option<DateTime<Utc>>,
});

pub async fn get(conn: &mut Conn, study: StudyId) -> Result<Option<Recruitment>> {
    let query = recruitments::table
        .find(study)
        .select(RecruitmentRow::as_select());
    Ok(query.get_result(conn).await.optional()?.map(Into::into))
}

/// Everything that spends from the budget takes this lock.
pub async fn lock(conn: &mut Conn, study: StudyId) -> Result<Recruitment> {
    let query = recruitments::table
        .find(study)
        .select(RecruitmentRow::as_select())
        .for_no_key_update();
    Ok(query.get_result(conn).await?.into())
}

pub async fn save(conn: &mut Conn, recruitment: &Recruitment) -> Result<usize> {
    let fields = (
        recruitments::link_id.eq(recruitment.link_id),
        recruitments::remote_id.eq(&recruitment.remote_id),
        recruitments::status.eq(&recruitment.status),
        recruitments::title.eq(&recruitment.title),
        recruitments::places.eq(recruitment.places),
        recruitments::minutes.eq(recruitment.minutes),
        recruitments::currency.eq(&recruitment.currency),
        recruitments::reward.eq(recruitment.reward),
        recruitments::cost.eq(recruitment.cost),
        recruitments::budget.eq(recruitment.budget),
        recruitments::synced_at.eq(recruitment.synced_at),
    );
    Ok(insert_into(recruitments::table)
        .values((recruitments::study_id.eq(recruitment.study_id), fields))
        .on_conflict(recruitments::study_id)
        .do_update()
        .set(fields)
        .execute(conn)
        .await?)
}

/// Takes the studies whose turn it is to be polled. Completed ones come round 60 times more slowly.
pub async fn claim_due(conn: &mut Conn, every_seconds: i32) -> Result<Vec<StudyId>> {
    let in_use = studies::table
        .filter(studies::state.ne(StudyState::Archived))
        .select(studies::id);
    let due = diesel::alias!(recruitments as due);
    let unclaimed = due
        .filter(due.field(recruitments::sync_due_at).le(now))
        .filter(due.field(recruitments::remote_id).is_not_null())
        .select(due.field(recruitments::study_id))
        .for_no_key_update()
        .skip_locked();
    let usual = f64::from(every_seconds);
    let is_completed = recruitments::status.eq("COMPLETED");
    let wait = case_when::<_, _, Double>(is_completed, 60.0 * usual).otherwise(usual);
    Ok(diesel::update(recruitments::table)
        .filter(recruitments::study_id.eq_any(unclaimed))
        .filter(recruitments::study_id.eq_any(in_use))
        .set(
            recruitments::sync_due_at
                .eq(functions::seconds_from_now(wait.nullable()).assume_not_null()),
        )
        .returning(recruitments::study_id)
        .load(conn)
        .await?)
}

/// By the database's clock, which all servers share.
pub async fn current_time(conn: &mut Conn) -> Result<DateTime<Utc>> {
    Ok(diesel::select(functions::clock_timestamp())
        .get_result(conn)
        .await?)
}

/// `seen_at` is when the request for them began. What a later request brought is kept.
pub async fn save_submissions(
    conn: &mut Conn,
    study: StudyId,
    all: &[Submission],
    seen_at: DateTime<Utc>,
) -> Result<()> {
    // Pages can overlap, and one order keeps two savers from deadlock.
    let by_id = BTreeMap::from_iter(all.iter().map(|submission| (&submission.id, submission)));
    let rows = Vec::from_iter(by_id.into_values().map(|submission| {
        (
            submissions::study_id.eq(study),
            submissions::id.eq(&submission.id),
            submissions::participant.eq(&submission.participant),
            submissions::status.eq(submission.status),
            submissions::code.eq(&submission.code),
            submissions::seconds.eq(submission.seconds),
            submissions::seen_at.eq(seen_at),
        )
    }));
    for rows in rows.chunks(ROWS_AT_ONCE) {
        let upsert = insert_into(submissions::table)
            .values(rows.to_vec())
            .on_conflict((submissions::study_id, submissions::id))
            .do_update()
            .set((
                submissions::status.eq(excluded(submissions::status)),
                submissions::code.eq(excluded(submissions::code)),
                submissions::seconds.eq(excluded(submissions::seconds)),
                submissions::seen_at.eq(seen_at),
            ));
        upsert_where(upsert, submissions::seen_at.lt(seen_at))
            .execute(conn)
            .await?;
    }
    Ok(())
}

/// Makes the leases of participants who have left run out now.
pub async fn expire_those_who_left(conn: &mut Conn, recruitment: &Recruitment) -> Result<usize> {
    let statuses = Vec::from_iter(
        SubmissionStatus::ALL
            .iter()
            .filter(|status| status.has_left()),
    );
    let left = submissions::table
        .filter(submissions::study_id.eq(recruitment.study_id))
        .filter(submissions::status.eq_any(statuses))
        .select(submissions::id.nullable());
    Ok(diesel::update(assignments::table)
        .filter(assignments::link_id.eq(recruitment.link_id))
        .filter(assignments::expires_at.gt(now))
        .filter(not(assignments::released))
        .filter(assignments::external_id.eq_any(left))
        .set(assignments::expires_at.eq(now))
        .execute(conn)
        .await?)
}

pub async fn status_of(
    conn: &mut Conn,
    study: StudyId,
    submission: &str,
) -> Result<Option<SubmissionStatus>> {
    let query = submissions::table
        .find((study, submission))
        .select(submissions::status);
    Ok(query.get_result(conn).await.optional()?)
}

/// One submission with our side of it. Either side may be missing.
#[derive(Clone, Debug, QueryableByName)]
pub struct Matched {
    #[diesel(sql_type = Text)]
    pub id: String,
    #[diesel(sql_type = Text)]
    pub participant: String,
    #[diesel(sql_type = Nullable<Text>)]
    pub status: Option<SubmissionStatus>,
    #[diesel(sql_type = Nullable<Text>)]
    pub code: Option<String>,
    #[diesel(sql_type = Nullable<Integer>)]
    pub seconds: Option<i32>,
    #[diesel(sql_type = Bool)]
    pub holds_lease: bool,
    #[diesel(sql_type = Nullable<Text>)]
    pub outcome: Option<Outcome>,
    #[diesel(sql_type = BigInt)]
    pub failed_attention: i64,
    #[diesel(sql_type = Bool)]
    pub excluded: bool,
    #[diesel(sql_type = Nullable<Text>)]
    pub reward: Option<PaymentState>,
}

/// In the order that we first heard of them.
pub async fn matched(conn: &mut Conn, recruitment: &Recruitment) -> Result<Vec<Matched>> {
    Ok(sql_query(include_str!("sql/matched_submissions.sql"))
        .bind::<BigInt, _>(recruitment.study_id)
        .bind::<BigInt, _>(recruitment.link_id)
        .load(conn)
        .await?)
}
