//! Paying the reward to everyone who finished.

use domain::recruitment::{PaymentState, SubmissionStatus};
use domain::study::Study;
use domain::text::counted;
use platforms::prolific::APPROVALS_A_CALL;
use serde_json::json;
use store::payments::NewPayment;

use super::bonuses::send_bonuses;
use super::ledger::enter;
use super::reconciling::is_owed;
use super::{Drafted, Spending, failed};
use crate::recruiting::platform_calls::recorded;
use crate::{Actor, App, Result};

/// Pays everyone who finished here, whatever their answers were worth.
pub async fn approve(app: &App, actor: &Actor, study: &Study, confirm: bool) -> Result<Spending> {
    super::sync(app, study).await?;
    let drafted = Drafted::load(app, study).await?;
    let r = &drafted.recruitment;
    let matched = store::recruitments::matched(&mut app.db.connect().await?, r).await?;
    let owed = |status, charge| -> Vec<NewPayment> {
        let rows = matched
            .iter()
            .filter(|row| is_owed(row) && row.status == Some(status));
        rows.map(|row| NewPayment {
            submission: row.id.clone(),
            reason: String::new(),
            amount: r.reward,
            charge,
        })
        .collect()
    };
    // The place of someone who timed out went to another, so paying them is on top of the quote.
    let one_place = (r.cost + i64::from(r.places) - 1) / i64::from(r.places);
    let (waiting, late, returned) = (
        owed(SubmissionStatus::AwaitingReview, 0),
        owed(SubmissionStatus::TimedOut, one_place),
        owed(SubmissionStatus::Returned, 0),
    );

    let count = waiting.len() + late.len() + returned.len();
    let action = format!(
        "pay {} who finished ({} awaiting review, {} timed out, {} returned), before fees",
        counted(count, "participant"),
        waiting.len(),
        late.len(),
        returned.len()
    );
    if confirm && count > 0 {
        // One refusal must not keep the others from being paid.
        let mut outcomes = Vec::new();
        for payments in waiting.chunks(APPROVALS_A_CALL) {
            outcomes.push(ask_approval(app, actor, &drafted, payments, true).await);
        }
        for payment in late.chunks(1) {
            outcomes.push(ask_approval(app, actor, &drafted, payment, false).await);
        }
        outcomes.push(send_bonuses(app, actor, &drafted, &returned).await);
        super::sync(app, study).await?;
        outcomes.into_iter().collect::<Result<()>>()?;
    }
    Ok(Spending::new(
        action,
        count,
        r.money(r.reward * count as i64),
        confirm,
    ))
}

async fn ask_approval(
    app: &App,
    actor: &Actor,
    drafted: &Drafted,
    payments: &[NewPayment],
    in_bulk: bool,
) -> Result<()> {
    enter(app, actor, drafted, payments, PaymentState::Approving, None).await?;
    let ids: Vec<&str> = payments
        .iter()
        .map(|payment| payment.submission.as_str())
        .collect();
    let call = async {
        if in_bulk {
            drafted.api.approve_all(&ids).await
        } else {
            drafted.api.approve(ids[0]).await
        }
    };
    recorded(
        app,
        drafted.recruitment.study_id,
        "approve",
        json!({ "submissions": ids }),
        call,
    )
    .await?
    .map_err(failed)
}
