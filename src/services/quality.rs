//! Each worker's record, with any flags. A flag changes nothing: the lead decides.

use std::collections::HashMap;

use serde::Serialize;

use super::ballots::option_labels;
use super::{App, Result, blocking, recent};
use crate::domain::ids::WorkerId;
use crate::domain::question::Question;
use crate::domain::showing::Role;
use crate::domain::study::Study;
use crate::domain::vocabulary::Vocabulary;
use crate::domain::worker::Worker;
use crate::stats::quality::{self, Answered, CheckKind, Checked, Conduct, Flag};
use crate::stats::{Indexer, words};
use crate::store;
use crate::store::conduct::Given;

#[derive(Clone, Debug, Serialize)]
pub struct WorkerReport {
    #[serde(flatten)]
    pub worker: Worker,
    /// Real tasks answered, whether or not the answers count.
    pub answers: usize,
    pub counted: i64,
    pub median_ms: Option<u32>,
    pub attention: Passes,
    pub gold: Passes,
    pub repeats: Passes,
    pub flags: Vec<Flag>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Passes {
    pub passed: usize,
    pub taken: usize,
}

/// In the order they arrived.
pub async fn workers(app: &App, study: &Study) -> Result<Vec<WorkerReport>> {
    recent::figure(app, study, "workers".into(), assess).await
}

async fn assess(app: App, study: Study) -> Result<Vec<WorkerReport>> {
    let mut conn = app.db.snapshot().await?;
    let workers = store::workers::list(&mut conn, study.id).await?;
    let vocabulary = store::attributes::vocabulary(&mut conn, study.id).await?;
    let given = store::conduct::given(&mut conn, study.id).await?;
    let counted: HashMap<_, _> = store::conduct::counted(&mut conn, study.id)
        .await?
        .into_iter()
        .collect();
    conn.commit().await?;
    let noun = study.settings.noun.clone();

    blocking(move || {
        let at: HashMap<WorkerId, usize> = workers
            .iter()
            .enumerate()
            .map(|(at, w)| (w.id, at))
            .collect();
        let mut crowd = vec![Conduct::default(); workers.len()];
        let mut questions = Vec::new();
        for (index, &question) in Question::ALL.iter().enumerate() {
            let work = Vec::from_iter(
                given
                    .iter()
                    .filter(|g| g.question == question && g.role == Role::Work),
            );
            let (options, labels) = options_of(&work, question, &vocabulary, &noun);
            for (given, option) in work.into_iter().zip(options) {
                crowd[at[&given.worker_id]].answers.push(Answered {
                    question: index,
                    task: given.task_id.0,
                    option,
                    position: given.position.map(|position| position as usize),
                    elapsed_ms: given.elapsed_ms.map(|ms| ms as u32),
                });
            }
            let typed = question == Question::Discovery;
            questions.push(quality::Question {
                name: question.as_str(),
                labels,
                typed,
                fastest_ms: fastest_ms(question),
            });
        }
        for given in &given {
            crowd[at[&given.worker_id]].checks.extend(as_check(given));
        }
        let flags = quality::flags(&crowd, &questions);
        let report = |((worker, conduct), flags): ((Worker, Conduct), _)| WorkerReport {
            answers: conduct.answers.len(),
            counted: counted.get(&worker.id).copied().unwrap_or(0),
            median_ms: median_ms(&conduct),
            attention: passes(&conduct, CheckKind::Attention),
            gold: passes(&conduct, CheckKind::Gold),
            repeats: passes(&conduct, CheckKind::Repeat),
            worker,
            flags,
        };
        Ok(workers
            .into_iter()
            .zip(crowd)
            .zip(flags)
            .map(report)
            .collect())
    })
    .await
}

/// Seeing something and pressing one of two keys takes a person about 0.4 s at best, and each
/// doubling of the options adds to that. These limits lie below what a practised worker reaches.
fn fastest_ms(question: Question) -> u32 {
    match question {
        Question::Comparison | Question::Presence => 350,
        _ => 600,
    }
}

/// Each answer's option, and the options' labels.
fn options_of(
    work: &[&Given],
    question: Question,
    vocabulary: &Vocabulary,
    noun: &str,
) -> (Vec<usize>, Vec<String>) {
    match question {
        Question::Discovery => {
            let texts = Vec::from_iter(work.iter().map(|given| given.value.as_str()));
            let (options, mut labels) = words::as_options(&texts, noun);
            let wordless = labels.len();
            labels.push("(no word)".into());
            (
                options
                    .into_iter()
                    .map(|option| option.unwrap_or(wordless))
                    .collect(),
                labels,
            )
        }
        Question::Prominence => {
            let mut names = Indexer::default();
            vocabulary
                .active()
                .for_each(|attribute| _ = names.index(attribute.name.as_str()));
            let options = work
                .iter()
                .map(|given| names.index(&given.value) as usize)
                .collect();
            (
                options,
                names.into_keys().into_iter().map(String::from).collect(),
            )
        }
        _ => (
            work.iter()
                .map(|given| given.choice.unwrap_or(0) as usize)
                .collect(),
            option_labels(question, vocabulary),
        ),
    }
}

fn as_check(given: &Given) -> Option<Checked> {
    let kind = match given.role {
        Role::Work => return None,
        Role::Attention => CheckKind::Attention,
        Role::Gold => CheckKind::Gold,
        Role::Repeat => CheckKind::Repeat,
    };
    let passed = given.passed.filter(|_| given.options > 0)?;
    Some(Checked {
        kind,
        passed,
        chance: f64::from(given.accepted) / f64::from(given.options),
    })
}

fn passes(conduct: &Conduct, kind: CheckKind) -> Passes {
    let taken = conduct.checks.iter().filter(|check| check.kind == kind);
    Passes {
        passed: taken.clone().filter(|check| check.passed).count(),
        taken: taken.count(),
    }
}

fn median_ms(conduct: &Conduct) -> Option<u32> {
    let mut times = Vec::from_iter(
        conduct
            .answers
            .iter()
            .filter_map(|answer| answer.elapsed_ms),
    );
    times.sort_unstable();
    times.get(times.len() / 2).copied()
}
