//! Recruiting and paying on Prolific.

use std::collections::BTreeSet;

use askama::Template;
use domain::money::{Money, decimal};
use domain::paging::{Page, Paging};
use domain::recruitment::PaymentState;
use services::Result;
use services::recruiting::prolific;
use services::recruiting::prolific::{Payment, Status, Suggestion};

use super::Frame;
use crate::web::format;
use crate::web::routing::{Access, Html, Query};

#[derive(Template)]
#[template(path = "lead/prolific.html")]
struct ProlificPage {
    frame: Frame,
    connected: bool,
    suggestion: Suggestion,
    status: Option<Status>,
    doubtful_batches: BTreeSet<String>,
    ledger: Page<Payment>,
}

pub async fn page(at: Access, frame: Frame, Query(paging): Query<Paging>) -> Result<Html> {
    let drafted = prolific::is_drafted(&at.app, &at.study).await?;
    let status = if drafted {
        Some(prolific::status(&at.app, &at.study).await?)
    } else {
        None
    };
    let ledger = prolific::ledger(&at.app, &at.study).await?;
    let doubtful = ledger
        .iter()
        .filter(|payment| payment.state == PaymentState::Unknown);
    Html::of(ProlificPage {
        frame,
        connected: prolific::is_connected(&at.app, &at.study).await,
        suggestion: prolific::suggest(&at.app, &at.study).await?,
        status,
        doubtful_batches: doubtful
            .filter_map(|payment| payment.batch.clone())
            .collect(),
        ledger: paging.or_limit(20).of(ledger),
    })
}

impl ProlificPage {
    fn is_published(&self) -> bool {
        self.status
            .as_ref()
            .is_some_and(|status| status.status != "UNPUBLISHED")
    }

    fn field_value(&self, money: &Money) -> String {
        decimal(money.minor)
    }

    fn amount(&self, payment: &Payment) -> Money {
        Money::new(payment.amount, &payment.currency)
    }
}
