//! A question's counted answers as options by number, whatever kind of question it is.

use super::Result;
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::task::Subject;
use crate::domain::vocabulary::Vocabulary;
use crate::stats::words;
use crate::store::ballots::Form;
use crate::store::{self, Conn};

pub(super) struct Ballots {
    pub rows: Vec<(TaskId, WorkerId, usize)>,
    pub labels: Vec<String>,
    pub forms: Vec<Form>,
}

/// Every dominance task has its own two attributes, so across tasks its options have these names.
const DOMINANCE_LABELS: [&str; 4] = [
    "has the first",
    "lacks the first",
    "has the second",
    "lacks the second",
];

impl Ballots {
    /// `conn` should be a snapshot, or a vote could arrive for an option that is not listed.
    pub async fn load(conn: &mut Conn, study: &Study, question: Question) -> Result<Self> {
        let forms = store::ballots::forms(conn, study.id, question).await?;
        if question == Question::Discovery {
            let (rows, labels) = typed(conn, study).await?;
            return Ok(Self {
                rows,
                labels,
                forms,
            });
        }
        let labels = labels(conn, study.id, question, &forms).await?;
        let shared = (question != Question::Dominance).then_some(&labels[..]);
        let mut rows = Vec::new();
        for ballot in store::ballots::list(conn, study.id, question, shared).await? {
            let choices = ballot.workers.into_iter().zip(ballot.choices);
            rows.extend(choices.map(|(worker, choice)| (ballot.task_id, worker, choice as usize)));
        }
        Ok(Self {
            rows,
            labels,
            forms,
        })
    }
}

/// The options of a question that is answered by choosing.
pub(super) fn option_labels(question: Question, vocabulary: &Vocabulary) -> Vec<String> {
    match question {
        Question::Dominance => DOMINANCE_LABELS.map(String::from).into(),
        _ => question.options(&Subject::default(), vocabulary),
    }
}

/// An attribute that no answered task offered would distort the chance levels.
async fn labels(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    forms: &[Form],
) -> Result<Vec<String>> {
    let vocabulary = store::attributes::vocabulary(conn, study).await?;
    if question != Question::Prominence || forms.is_empty() {
        return Ok(option_labels(question, &vocabulary));
    }
    let names = vocabulary.0.into_iter().map(|attribute| attribute.name);
    Ok(names
        .filter(|name| forms.iter().any(|form| form.options.contains(name)))
        .collect())
}

/// Two typed answers are the same option when they merge into one candidate word.
async fn typed(
    conn: &mut Conn,
    study: &Study,
) -> Result<(Vec<(TaskId, WorkerId, usize)>, Vec<String>)> {
    let answers = store::answers::counted(conn, study.id, Question::Discovery).await?;
    let texts: Vec<&str> = answers.iter().map(|answer| answer.value.as_str()).collect();
    let (options, labels) = words::as_options(&texts, &study.settings.noun);
    let rows = answers
        .iter()
        .zip(options)
        .filter_map(|(a, option)| Some((a.task_id, a.worker_id, option?)));
    Ok((rows.collect(), labels))
}
