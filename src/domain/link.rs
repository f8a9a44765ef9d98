//! The ways in which workers arrive.

use serde::Deserialize;

use super::ids::{LinkId, StudyId};
use super::question::Question;
use super::{Invalid, text, word_enum};

#[derive(Clone, Debug)]
pub struct Link {
    pub id: LinkId,
    pub study_id: StudyId,
    pub key: String,
    pub platform: Platform,
    /// The one question that it serves, or all of them.
    pub question: Option<Question>,
}

word_enum! {
    Platform { Direct = "direct", Mturk = "mturk" }
}

/// The query that a worker arrives with. Which fields matter depends on the link's platform.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EntryQuery {
    pub worker: Option<String>,
    pub worker_id: Option<String>,
    pub assignment_id: Option<String>,
    pub turk_submit_to: Option<String>,
    /// Set by the simulated crowd, so that its answers are never taken for people's.
    pub simulated: bool,
}

/// Who has arrived, and where they go back to.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrival {
    pub worker: String,
    /// The platform's own id for the piece of work.
    pub assignment: Option<String>,
    pub return_url: Option<String>,
}

const MTURK_PREVIEW: &str = "ASSIGNMENT_ID_NOT_AVAILABLE";

impl Link {
    pub fn questions(&self) -> Vec<Question> {
        self.question
            .map_or_else(|| Question::ALL.to_vec(), |question| vec![question])
    }
}

impl Platform {
    /// Whether this is someone looking at the work before accepting it.
    pub fn is_preview(self, query: &EntryQuery) -> bool {
        self == Self::Mturk
            && query
                .assignment_id
                .as_deref()
                .is_none_or(|id| id == MTURK_PREVIEW)
    }

    pub fn arrival(self, query: &EntryQuery, mturk_origins: &[String]) -> Result<Arrival, Invalid> {
        let field = |name: &str, value: &Option<String>| {
            let what = format!("The link's \"{name}\" parameter");
            text::required_line(&what, value.as_deref().unwrap_or(""), 200)
        };
        if self.is_preview(query) {
            return Err(Invalid(
                "This is a preview. Accept the HIT to begin.".into(),
            ));
        }
        Ok(match self {
            Self::Direct => Arrival {
                worker: field("worker", &query.worker)?,
                assignment: None,
                return_url: None,
            },
            Self::Mturk => Arrival {
                worker: field("workerId", &query.worker_id)?,
                assignment: Some(field("assignmentId", &query.assignment_id)?),
                return_url: Some(submit_url(
                    &field("turkSubmitTo", &query.turk_submit_to)?,
                    mturk_origins,
                )?),
            },
        })
    }
}

fn submit_url(submit_to: &str, allowed: &[String]) -> Result<String, Invalid> {
    let origin = submit_to.strip_suffix('/').unwrap_or(submit_to);
    if !allowed.iter().any(|known| known == origin) {
        return Err(Invalid(format!(
            "This server does not submit work to {submit_to:?} (turkSubmitTo). Open the HIT from MTurk, \
             or ask the study's lead to allow that address with --mturk-origin."
        )));
    }
    Ok(format!("{origin}/mturk/externalSubmit"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_allowed_origin_is_submitted_to() {
        let allowed = ["https://www.mturk.com".to_owned()];
        for given in ["https://www.mturk.com", "https://www.mturk.com/"] {
            assert_eq!(
                submit_url(given, &allowed).unwrap(),
                "https://www.mturk.com/mturk/externalSubmit"
            );
        }
        for given in [
            "https://www.mturk.com.example",
            "https://www.mturk.com@a.example",
            "http://www.mturk.com",
        ] {
            assert!(submit_url(given, &allowed).is_err(), "{given}");
        }
    }
}
