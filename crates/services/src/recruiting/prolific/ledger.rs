//! The record of payments.

use domain::recruitment::PaymentState;
use domain::study::Study;
use serde_json::json;
use store::payments::NewPayment;

use super::{Drafted, Payment, PlatformCall, check_budget};
use crate::{Actor, App, Error, Result, audit};

/// Enters all the payments in the ledger, or none. Only the caller that entered them sends them.
pub(super) async fn enter(
    app: &App,
    actor: &Actor,
    drafted: &Drafted,
    payments: &[NewPayment],
    state: PaymentState,
    batch: Option<&str>,
) -> Result<()> {
    let mut tx = app.db.begin().await?;
    let recruitment = store::recruitments::lock(&mut tx, drafted.recruitment.study_id).await?;
    if store::payments::enter(&mut tx, &recruitment, payments, state, batch).await?
        != payments.len()
    {
        return Err(Error::conflict(
            "Some of these payments have just been made by someone else. Try again for the rest.",
        ));
    }
    // Approving a place that was paid for spends nothing new, and must never be held up.
    if payments.iter().any(|payment| payment.charge > 0) {
        check_budget(&mut tx, &recruitment).await?;
    }
    let amount = recruitment.money(payments.iter().map(|payment| payment.amount).sum());
    audit::record(
        &mut tx,
        actor,
        recruitment.study_id,
        "prolific.pay",
        json!({ "payments": payments.len(), "amount": amount, "batch": batch }),
    )
    .await?;
    Ok(tx.commit().await?)
}

/// Records the lead's decision on a bonus batch with an unknown outcome. What was not paid can be sent again.
pub async fn resolve(
    app: &App,
    actor: &Actor,
    study: &Study,
    batch: &str,
    paid: bool,
) -> Result<usize> {
    let mut tx = app.db.begin().await?;
    store::payments::mark_stale_unknown(&mut tx, study.id).await?;
    let ledger = store::payments::list(&mut tx, study.id).await?;
    match ledger
        .iter()
        .find(|payment| payment.batch.as_deref() == Some(batch))
        .map(|payment| payment.state)
    {
        Some(PaymentState::Unknown) => {}
        Some(PaymentState::Sending) => {
            return Err(Error::conflict(
                "That batch may still be on its way. Try again in three minutes.",
            ));
        }
        _ => {
            return Err(Error::not_found(format!(
                "No bonus batch {batch:?} is in doubt. The ledger shows those that are."
            )));
        }
    }
    let state = if paid {
        PaymentState::Paid
    } else {
        PaymentState::NotPaid
    };
    let changed = store::payments::end_batch(&mut tx, study.id, batch, state).await?;
    audit::record(
        &mut tx,
        actor,
        study.id,
        "prolific.resolve",
        json!({ "batch": batch, "paid": paid }),
    )
    .await?;
    tx.commit().await?;
    Ok(changed)
}

pub async fn ledger(app: &App, study: &Study) -> Result<Vec<Payment>> {
    let mut conn = app.db.connect().await?;
    store::payments::mark_stale_unknown(&mut conn, study.id).await?;
    Ok(store::payments::list(&mut conn, study.id).await?)
}

pub async fn calls(app: &App, study: &Study) -> Result<Vec<PlatformCall>> {
    Ok(store::payments::calls(&mut app.db.connect().await?, study.id).await?)
}
