//! Compares our records of a study with Prolific's, and lists each mismatch.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use domain::money::Money;
use domain::panel::{Ending, Panel};
use domain::recruitment::{PaymentState, Recruitment, SubmissionStatus};
use domain::study::Study;
use domain::text::counted;
use domain::{recruitment as rules, word_enum};
use serde::Serialize;
use store::recruitments::Matched;
use utoipa::ToSchema;

use super::drafting::batches_wanted;
use super::{Payment, recruitment};
use crate::{App, Result};

/// A median of fewer completion times than this is not worth acting on.
const FEWEST_TIMES: usize = 3;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Status {
    pub title: String,
    /// Prolific's id for the study.
    pub id: Option<String>,
    /// In Prolific's words.
    pub status: String,
    pub places: i32,
    /// How many more the open tasks need.
    pub places_needed: i32,
    pub minutes: i32,
    pub reward: Money,
    /// Of all the places, with fees and tax.
    pub cost: Money,
    /// That cost, and all that may have been paid beyond it.
    pub committed: Money,
    pub budget: Money,
    /// What participants are known to have received.
    pub paid: Money,
    /// Participants who finished and have not been paid.
    pub owed: usize,
    pub median_seconds: Option<i32>,
    pub submissions: BTreeMap<SubmissionStatus, usize>,
    pub warnings: Vec<String>,
    pub mismatches: Vec<Mismatch>,
    pub synced_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Mismatch {
    pub kind: MismatchKind,
    pub participant: String,
    pub submission: String,
    /// What happened, and what to do.
    pub message: String,
}

word_enum! {
    MismatchKind {
        UnknownToProlific,
        SubmittedWithoutWork,
        NotSubmitted,
        FinishedButLeft,
        RejectedButCounted,
        WrongCode,
        PaidTwice,
OtherStatus,
    }
}

/// As of the last sync. It asks Prolific nothing.
pub async fn status(app: &App, study: &Study) -> Result<Status> {
    let mut conn = app.db.connect().await?;
    let r = recruitment(&mut conn, study).await?;
    store::payments::mark_stale_unknown(&mut conn, study.id).await?;
    let matched = store::recruitments::matched(&mut conn, &r).await?;
    let ledger = store::payments::list(&mut conn, study.id).await?;
    let panel = store::links::get(&mut conn, r.link_id).await?.panel;

    let mut submissions = BTreeMap::new();
    for status in matched.iter().filter_map(|row| row.status) {
        *submissions.entry(status).or_default() += 1;
    }
    let still_to_come =
        r.places - matched.iter().filter(|row| has_used_a_place(row)).count() as i32;
    let places_needed = (batches_wanted(&mut conn, study).await? - still_to_come.max(0)).max(0);
    let median_seconds = median_seconds(&matched);
    Ok(Status {
        places_needed,
        reward: r.money(r.reward),
        cost: r.money(r.cost),
        committed: r.money(r.cost + store::payments::charged(&mut conn, study.id).await?),
        budget: r.money(r.budget),
        paid: r.money(
            ledger
                .iter()
                .filter(|p| p.state == PaymentState::Paid)
                .map(|p| p.amount)
                .sum(),
        ),
        owed: matched.iter().filter(|row| is_owed(row)).count(),
        median_seconds,
        submissions,
        warnings: warnings(study, &r, &ledger, median_seconds, places_needed),
        mismatches: matched
            .iter()
            .filter_map(|row| mismatch(row, &panel, &ledger))
            .collect(),
        title: r.title,
        id: r.remote_id,
        status: r.status,
        places: r.places,
        minutes: r.minutes,
        synced_at: r.synced_at,
    })
}

fn ending(row: &Matched) -> Option<Ending> {
    Some(Ending::of(row.outcome?, row.failed_attention))
}

/// Someone who did no work and gave their place back is owed nothing.
pub(super) fn has_earned(row: &Matched) -> bool {
    let withdrew =
        (ending(row), row.status) == (Some(Ending::NoWork), Some(SubmissionStatus::Returned));
    ending(row).is_some_and(Ending::is_paid) && !withdrew
}

/// Rejecting is the lead's own decision, made on Prolific.
pub(super) fn is_owed(row: &Matched) -> bool {
    has_earned(row)
        && row.status.is_some_and(|status| {
            !matches!(status, SubmissionStatus::Rejected | SubmissionStatus::Other)
        })
        && matches!(
            row.reward,
            None | Some(PaymentState::NotPaid | PaymentState::Approving)
        )
}

/// An active participant who has not leased yet will still take free tasks.
fn has_used_a_place(row: &Matched) -> bool {
    match row.status {
        Some(SubmissionStatus::AwaitingReview | SubmissionStatus::Approved) => true,
        Some(SubmissionStatus::Active) => row.holds_lease || row.outcome.is_some(),
        _ => false,
    }
}

fn median_seconds(matched: &[Matched]) -> Option<i32> {
    let worked = matched.iter().filter(|row| {
        matches!(
            ending(row),
            Some(Ending::Completed | Ending::FailedAttention)
        )
    });
    let mut times: Vec<i32> = worked.filter_map(|row| row.seconds).collect();
    times.sort_unstable();
    (times.len() >= FEWEST_TIMES)
        .then(|| (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2)
}

fn warnings(
    study: &Study,
    r: &Recruitment,
    ledger: &[Payment],
    median: Option<i32>,
    places_needed: i32,
) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut doubtful: BTreeMap<&str, Vec<&Payment>> = BTreeMap::new();
    for payment in ledger
        .iter()
        .filter(|p| matches!(p.state, PaymentState::Unknown | PaymentState::Sending))
    {
        doubtful
            .entry(payment.batch.as_deref().unwrap_or_default())
            .or_default()
            .push(payment);
    }
    for (batch, payments) in doubtful {
        warnings.push(format!(
            "It is not known whether Prolific made the bonus batch {batch} ({}, {} in all). It will not be sent again \
             by itself. Look at the study's bonuses on Prolific, then resolve it as paid or not paid.",
            counted(payments.len(), "payment"),
            r.money(payments.iter().map(|p| p.amount).sum()),
        ));
    }
    if let (Some(seconds), Some((least, _))) = (median, rules::hourly_rates(&r.currency))
        && rules::pay_for(seconds.into(), least) > r.reward
    {
        warnings.push(format!(
            "At the median time of {seconds} s the reward is {} an hour, below Prolific's minimum of {}. It takes {} more \
             for each participant, before any bonus already paid, to reach that.",
            r.money(r.reward * 3600 / i64::from(seconds)),
            r.money(least),
            r.money(rules::pay_for(seconds.into(), least) - r.reward),
        ));
    }
    if places_needed > 0 {
        warnings.push(format!(
            "The open tasks need {} more than Prolific has left. Add them.",
            counted(places_needed, "place")
        ));
    }
    let limit = rules::time_limit(r.minutes);
    if study.settings.lease_seconds < limit * 60 {
        warnings.push(format!(
            "Prolific allows {limit} min, which is longer than the study's lease, so slow participants may be paid for \
             answers that do not count. Lengthen the lease."
        ));
    }
    warnings
}

fn mismatch(row: &Matched, panel: &Panel, ledger: &[Payment]) -> Option<Mismatch> {
    use MismatchKind::*;
    use SubmissionStatus::*;
    let paid_as_bonus = || {
        ledger.iter().any(|p| {
            p.submission == row.id
                && p.reason.is_empty()
                && p.batch.is_some()
                && p.state != PaymentState::NotPaid
        })
    };
    let (kind, message) = match row.status {
        None => (
            UnknownToProlific,
            "They worked here, and Prolific has no such submission. They cannot be paid through it.",
        ),
        Some(AwaitingReview) if !has_earned(row) => (
            SubmittedWithoutWork,
            "They submitted on Prolific without finishing here, and will not be approved. Ask them to return it within 21 days, or Prolific approves it.",
        ),
        Some(Approved) if !has_earned(row) => (
            SubmittedWithoutWork,
            "They were approved on Prolific without finishing here.",
        ),
        Some(Approved) if paid_as_bonus() => (
            PaidTwice,
            "Their reward was sent as a bonus, and they were later approved on Prolific too.",
        ),
        Some(Active) if has_earned(row) => (
            NotSubmitted,
            "They finished here and have not submitted on Prolific. They can be paid once they do, or time out.",
        ),
        Some(TimedOut) if is_owed(row) => (
            FinishedButLeft,
            "They finished here but timed out on Prolific. Approving pays them, on top of the places.",
        ),
        Some(Returned) if is_owed(row) => (
            FinishedButLeft,
            "They finished here but returned it on Prolific. Approving sends their reward as a bonus.",
        ),
        Some(Rejected) if has_earned(row) && !row.excluded => (
            RejectedButCounted,
            "They were rejected on Prolific, and their answers still count. Exclude them, or undo the rejection.",
        ),
        Some(AwaitingReview)
            if row.code.as_deref() != ending(row).and_then(|ending| panel.code(ending)) =>
        {
            (
                WrongCode,
                "They finished here but gave Prolific another code. Approving pays them all the same.",
            )
        }
        Some(Other) if has_earned(row) => (
            OtherStatus,
            "They finished here, and Prolific has them as screened out, partly approved or unknown. Settle it there.",
        ),
        _ => return None,
    };
    Some(Mismatch {
        kind,
        participant: row.participant.clone(),
        submission: row.id.clone(),
        message: message.into(),
    })
}
