//! What a dataset card can truthfully say about pay.

use std::collections::BTreeSet;

use domain::money;
use domain::money::Money;
use domain::recruitment::{PaymentKind, PaymentState};
use domain::study::Study;
use store::Conn;

use crate::Result;

pub(super) async fn paragraph(snapshot: &mut Conn, study: &Study) -> Result<String> {
    let mut paid = store::payments::list(snapshot, study.id).await?;
    paid.retain(|payment| payment.state == PaymentState::Paid);
    let recruitment = store::recruitments::get(snapshot, study.id).await?;
    let seconds = store::activity::batches(snapshot, study.id)
        .await?
        .median_seconds;
    let pace = seconds.map_or(String::new(), |seconds| {
        format!(" A batch took a median of {:.1} minutes.", seconds / 60.0)
    });
    let Some(recruitment) = recruitment.filter(|_| !paid.is_empty()) else {
        return Ok(match study.settings.pay.batch_cents {
            0 => "The study has no record of payments.".into(),
            cents => format!(
                "The study's settings give a reward of {} a batch, but it has no record of payments.{pace}",
                money::decimal(cents)
            ),
        });
    };
    let people = match BTreeSet::from_iter(paid.iter().map(|payment| &payment.participant)).len() {
        1 => "1 person was".to_owned(),
        many => format!("{many} people were"),
    };
    let sum = |wanted: fn(PaymentKind) -> bool| -> Money {
        recruitment.money(
            paid.iter()
                .filter(|payment| wanted(payment.kind))
                .map(|payment| payment.amount)
                .sum(),
        )
    };
    Ok(format!(
        "By the time of this release, {people} paid {} through Prolific, before fees. The reward was {} a batch, and bonuses came to {}.{pace}",
        sum(|_| true),
        recruitment.money(recruitment.reward),
        sum(|kind| kind == PaymentKind::Bonus),
    ))
}
