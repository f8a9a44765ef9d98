//! Money as whole minor units, such as cents, with its currency.

use serde::Serialize;
use utoipa::ToSchema;

use crate::Invalid;

/// Small enough that no sum of amounts can overflow.
const LARGEST_MINOR: i64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Money {
    pub minor: i64,
    pub currency: String,
}

impl Money {
    pub fn new(minor: i64, currency: &str) -> Self {
        Self {
            minor,
            currency: currency.to_owned(),
        }
    }
}

impl std::fmt::Display for Money {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", decimal(self.minor), self.currency)
    }
}

/// 150 as "1.50".
pub fn decimal(minor: i64) -> String {
    let sign = if minor < 0 { "-" } else { "" };
    format!("{sign}{}.{:02}", minor.abs() / 100, minor.abs() % 100)
}

/// "1.50" or "1,50" as 150, with no floating point on the way. "1,500" is refused, not guessed at.
pub fn parse_minor(amount: &str) -> Result<i64, Invalid> {
    let (whole, hundredths) = amount
        .trim()
        .split_once(['.', ','])
        .unwrap_or((amount.trim(), ""));
    let digits = format!("{whole}{hundredths:0<2}");
    let is_plain = !(whole.is_empty() && hundredths.is_empty())
        && hundredths.len() <= 2
        && digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|minor| is_plain && *minor <= LARGEST_MINOR).ok_or_else(|| {
        Invalid(format!("{amount:?} is not an amount of money. Write it like 1.50, with at most two decimals and no symbol."))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_read_exactly_or_refused() {
        for (text, minor) in [
            ("1.50", 150),
            ("1,5", 150),
            (" 30 ", 3000),
            (".07", 7),
            ("0.29", 29),
        ] {
            assert_eq!(parse_minor(text), Ok(minor));
            assert_eq!(parse_minor(&decimal(minor)), Ok(minor));
        }
        for text in [
            "",
            ".",
            "1,500",
            "-1",
            "+1",
            "1e3",
            "$2",
            "1.2.3",
            "99999999999",
        ] {
            assert!(parse_minor(text).is_err(), "{text}");
        }
    }
}
