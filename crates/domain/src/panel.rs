//! How a platform identifies the workers that it sends, and where they return when done.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use crate::assignment::Outcome;
use crate::{Invalid, text, word_enum};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Panel {
    /// The query parameter with the worker's id, where it is not the platform's usual one.
    pub id_parameter: Option<String>,
    /// The platform's completion codes. Without one, each assignment has a code of its own.
    #[serde(deserialize_with = "without_nulls")]
    pub codes: BTreeMap<Ending, String>,
    /// Where to send the worker. `{worker}` and `{code}` are filled in.
    #[serde(deserialize_with = "without_nulls")]
    pub redirects: BTreeMap<Ending, String>,
}

word_enum! {
    /// How an assignment ended, as finely as platforms tell endings apart.
    Ending {
        Completed,
        NoWork,
        NoConsent,
        /// The comprehension check, twice.
        FailedCheck,
        /// Completed, but with two or more attention checks failed.
        FailedAttention,
    }
}

impl Ending {
    pub fn of(outcome: Outcome, failed_attention_checks: i64) -> Self {
        match outcome {
            Outcome::Completed if failed_attention_checks >= 2 => Self::FailedAttention,
            Outcome::Completed => Self::Completed,
            Outcome::NoWork => Self::NoWork,
            Outcome::NoConsent => Self::NoConsent,
            Outcome::FailedCheck => Self::FailedCheck,
        }
    }

    pub fn is_paid(self) -> bool {
        !matches!(self, Self::NoConsent | Self::FailedCheck)
    }

    /// A paid ending with no entry of its own uses the usual one. An unpaid one never does.
    fn look_up(self, entries: &BTreeMap<Self, String>) -> Option<&str> {
        let usual = || entries.get(&Self::Completed).filter(|_| self.is_paid());
        entries.get(&self).or_else(usual).map(String::as_str)
    }
}

impl Panel {
    pub fn code(&self, ending: Ending) -> Option<&str> {
        ending.look_up(&self.codes)
    }

    pub fn redirect(&self, ending: Ending, worker: &str, code: &str) -> Option<String> {
        let template = ending.look_up(&self.redirects)?;
        Some(
            template
                .replace("{worker}", &encoded(worker))
                .replace("{code}", &encoded(code)),
        )
    }

    /// Takes over whatever `changes` sets.
    pub fn merge(&mut self, changes: Self) {
        self.id_parameter = changes.id_parameter.or(self.id_parameter.take());
        self.codes.extend(changes.codes);
        self.redirects.extend(changes.redirects);
    }

    pub fn check(&self) -> Result<(), Invalid> {
        if let Some(name) = &self.id_parameter
            && (name.is_empty() || *name != encoded(name) || name.contains(' '))
        {
            return Err(Invalid(format!(
                "The id parameter {name:?} cannot be used. Give its bare name, such as participantId."
            )));
        }
        for code in self.codes.values() {
            text::required_line("A completion code", code, 100)?;
        }
        for redirect in self.redirects.values() {
            let host = Url::parse(redirect)
                .ok()
                .filter(|url| matches!(url.scheme(), "https" | "http"))
                .and_then(|url| url.host_str().map(String::from));
            if host.is_none_or(|host| host.contains('{')) {
                return Err(Invalid(format!(
                    "The redirect {redirect:?} is not a web address. Copy all of it, from https:// on."
                )));
            }
        }
        Ok(())
    }
}

/// A form sends null for a field left empty.
fn without_nulls<'de, D: serde::Deserializer<'de>>(
    input: D,
) -> Result<BTreeMap<Ending, String>, D::Error> {
    let entries = BTreeMap::<Ending, Option<String>>::deserialize(input)?;
    Ok(entries
        .into_iter()
        .filter_map(|(ending, value)| Some((ending, value?)))
        .collect())
}

fn encoded(value: &str) -> String {
    url::form_urlencoded::byte_serialize(value.as_bytes()).collect()
}
