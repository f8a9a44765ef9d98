//! Running a study on Prolific, from its draft to everyone paid.
//!
//! Invariant: nothing that costs money happens unconfirmed, beyond the budget, or before it is in the
//! database; and a bonus that may have been paid is never sent again unless the lead confirms.

mod approving;
mod bonuses;
mod drafting;
mod ledger;
mod reconciling;
mod running;
mod syncing;

pub use approving::approve;
use blobs::secrets::SecretKind;
pub use bonuses::{Bonus, BonusRequest, bonus};
use domain::hint::Hint;
use domain::money::Money;
use domain::recruitment::Recruitment;
use domain::study::Study;
pub use drafting::{DraftRequest, Suggestion, connect, draft, suggest};
pub use ledger::{calls, ledger, resolve};
use platforms::CallError;
use platforms::prolific::Prolific;
pub use reconciling::{Mismatch, Status, status};
pub use running::{Transition, add_places, publish, set_budget, transition};
use serde::Serialize;
use store::Conn;
pub use store::payments::{Payment, PlatformCall};
pub use syncing::{Webhook, poll, subscribe, sync, webhook};
use utoipa::ToSchema;

use crate::{App, Error, Result};

/// What an action would cost, or, once confirmed, what it did.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Spending {
    /// The action in words, such as "publish 35 places at 0.45 GBP each".
    pub action: String,
    /// Places or payments.
    pub count: usize,
    pub amount: Money,
    /// The amount in words, such as "21.00 GBP".
    pub price: String,
    pub done: bool,
}

impl Spending {
    fn new(action: String, count: usize, amount: Money, done: bool) -> Self {
        Self {
            action,
            count,
            price: amount.to_string(),
            amount,
            done,
        }
    }
}

/// A study whose draft Prolific has, with the account to reach it by.
struct Drafted {
    api: Prolific,
    recruitment: Recruitment,
    remote: String,
}

impl Drafted {
    async fn load(app: &App, study: &Study) -> Result<Self> {
        let recruitment = recruitment(&mut app.db.connect().await?, study).await?;
        let remote = recruitment.remote_id.clone().ok_or_else(not_drafted)?;
        Ok(Self {
            api: account(app, study).await?,
            recruitment,
            remote,
        })
    }
}

pub(super) async fn account(app: &App, study: &Study) -> Result<Prolific> {
    let token = app
        .secrets
        .get(&study.preview_key, SecretKind::ProlificToken)
        .await?
        .ok_or_else(|| {
            Error::conflict("The study is not connected to Prolific. Give it your API token first.")
                .with_hint(Hint::ConnectProlific)
        })?;
    Ok(Prolific {
        origin: app.platforms.prolific_origin.clone(),
        token,
    })
}

pub async fn is_connected(app: &App, study: &Study) -> bool {
    account(app, study).await.is_ok()
}

pub async fn is_drafted(app: &App, study: &Study) -> Result<bool> {
    let recruitment = store::recruitments::get(&mut app.db.connect().await?, study.id).await?;
    Ok(recruitment.is_some_and(|recruitment| recruitment.remote_id.is_some()))
}

async fn recruitment(conn: &mut Conn, study: &Study) -> Result<Recruitment> {
    store::recruitments::get(conn, study.id)
        .await?
        .ok_or_else(not_drafted)
}

fn not_drafted() -> Error {
    Error::conflict("The study has no draft on Prolific. Make one first.")
        .with_hint(Hint::DraftOnProlific)
}

/// Call it under the recruitment's lock, with the new spending already entered.
async fn check_budget(tx: &mut Conn, recruitment: &Recruitment) -> Result<()> {
    let committed = recruitment.cost + store::payments::charged(tx, recruitment.study_id).await?;
    if committed > recruitment.budget {
        return Err(Error::conflict(format!(
            "That would bring spending to {}, with fees and tax, and the budget is {}. Raise the budget first.",
            recruitment.money(committed),
            recruitment.money(recruitment.budget)
        )));
    }
    Ok(())
}

/// A failed call, in words for the lead.
fn failed(error: CallError) -> Error {
    Error::conflict(match error {
        CallError::NotFound => "Prolific does not know this study or workspace. Check that the token is for the right account.".into(),
        CallError::Refused(why) => format!("Prolific refused ({why}). Put that right, and try again."),
        CallError::Unreachable(why) => format!("Prolific could not be reached ({why}). Try again."),
        CallError::Unknown(why) => format!("Prolific gave no clear answer ({why}). It is safe to try again."),
    })
}
