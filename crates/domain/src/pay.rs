//! What a batch pays, and what that adds up to. Money is whole hundredths of its currency.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::money::Money;
use crate::settings::between;
use crate::{Invalid, InvalidField, text};

/// What the lead has promised on the crowd platform. Prominent only adds it up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pay {
    pub currency: String,
    /// The reward for one batch.
    pub batch_cents: i64,
    /// What the platform adds to each reward.
    pub fee_percent: i64,
}

impl Default for Pay {
    fn default() -> Self {
        Self {
            currency: "USD".into(),
            batch_cents: 0,
            fee_percent: 0,
        }
    }
}

impl Pay {
    pub fn check(&self) -> Result<(), InvalidField> {
        let at = |field: &'static str| move |problem: Invalid| problem.at(field);
        text::required_line("The currency", &self.currency, 3).map_err(at("pay.currency"))?;
        between("reward (in cents)", self.batch_cents, 0, 10_000_000)
            .map_err(at("pay.batch_cents"))?;
        between("platform fee", self.fee_percent, 0, 100).map_err(at("pay.fee_percent"))
    }

    /// Rewards and fees. Each batch's fee is rounded up, so a budget is never short.
    pub fn cost_cents(&self, batches: i64) -> i64 {
        batches * (self.batch_cents + (self.batch_cents * self.fee_percent + 99) / 100)
    }

    pub fn write(&self, cents: &i64) -> String {
        Money::new(*cents, &self.currency).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fees_round_up_batch_by_batch() {
        let pay = Pay {
            batch_cents: 41,
            fee_percent: 20,
            ..Pay::default()
        };
        assert_eq!(pay.write(&pay.cost_cents(21)), "10.50 USD");
    }
}
