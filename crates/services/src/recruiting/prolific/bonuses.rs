//! Bonuses, which Prolific pays again each time that it is asked.

use std::collections::{HashMap, HashSet};

use domain::recruitment::{PaymentState, SubmissionStatus};
use domain::study::Study;
use domain::text::counted;
use domain::{settings, text};
use platforms::CallError;
use platforms::prolific::BONUSES_A_CALL;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::payments::NewPayment;
use utoipa::ToSchema;

use super::ledger::enter;
use super::reconciling::has_earned;
use super::{Drafted, Spending, failed};
use crate::recruiting::platform_calls::recorded;
use crate::{Actor, App, Error, Result};

/// Amounts are in minor units. Give `each` or `bonuses`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BonusRequest {
    /// Nobody gets two bonuses for one reason, so a request is safe to repeat.
    pub reason: String,
    /// For each of `participants`, or with none listed, for everyone who finished.
    pub each: Option<i64>,
    #[serde(default)]
    pub participants: Vec<String>,
    #[serde(default)]
    pub bonuses: Vec<Bonus>,
    #[serde(default)]
    pub confirm: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Bonus {
    pub participant: String,
    pub amount: i64,
}

pub async fn bonus(
    app: &App,
    actor: &Actor,
    study: &Study,
    request: &BonusRequest,
) -> Result<Spending> {
    let reason = text::folded(&text::required_line(
        "The bonus's reason",
        &request.reason,
        200,
    )?);
    super::sync(app, study).await?;
    let drafted = Drafted::load(app, study).await?;
    let mut conn = app.db.connect().await?;
    let matched = store::recruitments::matched(&mut conn, &drafted.recruitment).await?;
    let ledger = store::payments::list(&mut conn, study.id).await?;
    drop(conn);

    // A person's first submission identifies them, so that a later one cannot earn the bonus again.
    let on_prolific = || matched.iter().filter(|row| row.status.is_some());
    let first: HashMap<&str, &str> = on_prolific()
        .rev()
        .map(|row| (row.participant.as_str(), row.id.as_str()))
        .collect();
    let wanted: Vec<(&str, i64)> = match (request.each, request.bonuses.is_empty()) {
        (Some(each), true) if !request.participants.is_empty() => request
            .participants
            .iter()
            .map(|id| (id.trim(), each))
            .collect(),
        (Some(each), true) => {
            let mut seen = HashSet::new();
            let earned = on_prolific()
                .filter(|row| has_earned(row) && row.status != Some(SubmissionStatus::Rejected));
            earned
                .filter(|row| seen.insert(&row.participant))
                .map(|row| (row.participant.as_str(), each))
                .collect()
        }
        (None, false) if request.participants.is_empty() => request
            .bonuses
            .iter()
            .map(|bonus| (bonus.participant.trim(), bonus.amount))
            .collect(),
        _ => {
            return Err(Error::invalid(
                "Give either one amount for each participant who finished, or a list of bonuses.",
            ));
        }
    };
    let settled = ledger
        .iter()
        .filter(|p| p.reason == reason && p.state != PaymentState::NotPaid);
    let settled: HashSet<&str> = settled.map(|p| p.participant.as_str()).collect();
    let (mut new, mut listed) = (Vec::new(), HashSet::new());
    for &(participant, amount) in &wanted {
        settings::between("bonus (in minor units)", amount, 1, 1_000_000)?;
        let unknown = || {
            Error::invalid(format!(
                "{participant:?} has no submission in this study on Prolific. Check the id; nothing was paid."
            ))
        };
        let submission = first.get(participant).ok_or_else(unknown)?;
        if !listed.insert(participant) {
            return Err(Error::invalid(format!(
                "{participant:?} is listed twice. Give one amount for each; nothing was paid."
            )));
        }
        if !settled.contains(participant) {
            new.push(NewPayment {
                submission: submission.to_string(),
                reason: reason.clone(),
                amount,
                charge: 0,
            });
        }
    }

    if request.confirm {
        send_bonuses(app, actor, &drafted, &new).await?;
    }
    let left_out = wanted.len() - new.len();
    let left_out = if left_out > 0 {
        format!(", leaving out {left_out} who have or may have it")
    } else {
        String::new()
    };
    Ok(Spending::new(
        format!(
            "pay {} a bonus for {reason:?}{left_out}, before fees",
            counted(new.len(), "participant")
        ),
        new.len(),
        drafted
            .recruitment
            .money(new.iter().map(|payment| payment.amount).sum()),
        request.confirm,
    ))
}

pub(super) async fn send_bonuses(
    app: &App,
    actor: &Actor,
    drafted: &Drafted,
    payments: &[NewPayment],
) -> Result<()> {
    let study = drafted.recruitment.study_id;
    for payments in payments.chunks(BONUSES_A_CALL) {
        let amounts: Vec<(&str, i64)> = payments
            .iter()
            .map(|p| (p.submission.as_str(), p.amount))
            .collect();
        let setting_up = drafted.api.set_up_bonuses(&drafted.remote, &amounts);
        let batch = recorded(
            app,
            study,
            "set up bonuses",
            json!({ "amounts": amounts }),
            setting_up,
        )
        .await?
        .map_err(failed)?;
        enter(
            app,
            actor,
            drafted,
            &sharing(batch.total(), payments),
            PaymentState::Sending,
            Some(&batch.id),
        )
        .await?;

        let detail = json!({ "batch": batch.id, "total": batch.total() });
        let outcome = recorded(
            app,
            study,
            "pay bonuses",
            detail,
            drafted.api.pay_bonuses(&batch.id),
        )
        .await?;
        let state = match outcome {
            Ok(()) => PaymentState::Paid,
            Err(CallError::Unknown(_)) => PaymentState::Unknown,
            Err(_) => PaymentState::NotPaid,
        };
        store::payments::end_batch(&mut app.db.connect().await?, study, &batch.id, state).await?;
        outcome.map_err(|error| match error {
            CallError::Unknown(why) => Error::conflict(format!(
                "It is not known whether Prolific paid the bonus batch {} ({why}), so it will not be sent again. Look at the \
                 study's bonuses on Prolific, then resolve it as paid or not paid.",
                batch.id
            )),
            error => failed(error),
        })?;
    }
    Ok(())
}

/// Splits a batch's total by amount, so that the charges add up to it exactly.
fn sharing(total: i64, payments: &[NewPayment]) -> Vec<NewPayment> {
    let (mut charge_left, mut amount_left) = (
        total,
        payments.iter().map(|payment| payment.amount).sum::<i64>(),
    );
    let share = |payment: &NewPayment| {
        let charge = charge_left * payment.amount / amount_left;
        (charge_left, amount_left) = (charge_left - charge, amount_left - payment.amount);
        NewPayment {
            charge,
            ..payment.clone()
        }
    };
    payments.iter().map(share).collect()
}
