//! A HIT as `aws mturk create-hit --cli-input-json` takes it.

use std::time::Duration;

use domain::settings::between;
use domain::{Invalid, money, text};
use serde_json::{Value, json};

const NAMESPACE: &str = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd";
const LONGEST_QUESTION: usize = 65_535;
const DAY: u64 = 86_400;
/// In cents. Our limit and not MTurk's: more than this for one batch is surely a typo.
const HIGHEST_REWARD: i64 = 100_000;

const APPROVAL_RATE: &str = "000000000000000000L0";
const HITS_APPROVED: &str = "00000000000000000040";
const LOCALE: &str = "00000000000000000071";

/// What all of a study's HITs have in common.
#[derive(Clone, Debug)]
pub struct HitTerms {
    pub title: String,
    pub description: String,
    pub keywords: String,
    /// US cents for one assignment.
    pub reward: i64,
    pub duration: Duration,
    pub lifetime: Duration,
    pub auto_approval: Duration,
    pub min_approval_percent: Option<u32>,
    pub min_approved_hits: Option<u32>,
    pub countries: Vec<String>,
}

impl HitTerms {
    /// The fields of a request that are the same for each HIT, if they are within MTurk's limits.
    pub fn fields(&self) -> Result<Value, Invalid> {
        if !(1..=HIGHEST_REWARD).contains(&self.reward) {
            return Err(Invalid(format!(
                "The reward is in dollars for one batch; choose from 0.01 to {}",
                money::decimal(HIGHEST_REWARD)
            )));
        }
        let seconds = |what: &str, time: Duration, low, high| {
            between(&format!("{what} (in seconds)"), time.as_secs(), low, high)
                .map(|()| time.as_secs())
        };
        Ok(json!({
            "Title": text::required_line("The title", &self.title, 128)?,
            "Description": text::required_line("The description", &self.description, 2_000)?,
            "Keywords": text::line("The list of keywords", &self.keywords, 1_000)?,
            "Reward": money::decimal(self.reward),
            "AssignmentDurationInSeconds": seconds("duration", self.duration, 30, 365 * DAY)?,
            "LifetimeInSeconds": seconds("lifetime", self.lifetime, 30, 365 * DAY)?,
            "AutoApprovalDelayInSeconds": seconds("auto-approval", self.auto_approval, 0, 30 * DAY)?,
            "QualificationRequirements": self.requirements()?,
        }))
    }

    fn requirements(&self) -> Result<Vec<Value>, Invalid> {
        let mut requirements = Vec::new();
        for (what, id, least, highest) in [
            (
                "min-approval",
                APPROVAL_RATE,
                self.min_approval_percent,
                100,
            ),
            (
                "min-approved",
                HITS_APPROVED,
                self.min_approved_hits,
                1_000_000,
            ),
        ] {
            if let Some(least) = least {
                between(what, least, 0, highest)?;
                requirements.push(json!({
                    "QualificationTypeId": id, "Comparator": "GreaterThanOrEqualTo", "IntegerValues": [least],
                }));
            }
        }
        if !self.countries.is_empty() {
            between("number of countries", self.countries.len(), 1, 30)?;
            let locales = self.countries.iter().map(|code| locale(code.trim()));
            let locales = locales.collect::<Result<Vec<_>, _>>()?;
            requirements.push(
                json!({ "QualificationTypeId": LOCALE, "Comparator": "In", "LocaleValues": locales }),
            );
        }
        Ok(requirements)
    }
}

fn locale(code: &str) -> Result<Value, Invalid> {
    if code.len() != 2 || !code.chars().all(|c| c.is_ascii_alphabetic()) {
        return Err(Invalid(format!(
            "{code:?} is not a country's two-letter ISO code, such as US or GB"
        )));
    }
    Ok(json!({ "Country": code.to_ascii_uppercase() }))
}

/// The question that frames this address, as tall as the worker's window.
pub fn external_question(url: &str) -> Result<String, Invalid> {
    let url = url
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<ExternalQuestion xmlns=\"{NAMESPACE}\">\n  \
         <ExternalURL>{url}</ExternalURL>\n  <FrameHeight>0</FrameHeight>\n</ExternalQuestion>\n"
    );
    if xml.len() > LONGEST_QUESTION {
        return Err(Invalid(format!(
            "The question would pass MTurk's {LONGEST_QUESTION} bytes. Serve under a shorter address."
        )));
    }
    Ok(xml)
}

#[cfg(test)]
mod tests {
    use super::external_question;

    #[test]
    fn an_address_survives_the_xml() {
        let url = "https://example.org/a&b/<w>";
        let xml = external_question(url).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let first = document.root_element().first_element_child().unwrap();
        assert_eq!(first.text(), Some(url));
        assert!(external_question(&"x".repeat(65_535)).is_err());
    }
}
