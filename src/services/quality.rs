//! Each worker's record, with any flags. A flag changes nothing: the lead decides.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::ballots::option_labels;
use super::figures::{self, Figure};
use super::{App, Result, blocking};
use crate::domain::ids::{TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::showing::Role;
use crate::domain::study::Study;
use crate::domain::worker::Worker;
use crate::stats::quality::{self, Answered, CheckKind, Checked, Conduct, Crowd, Flag};
use crate::stats::words;
use crate::store::conduct::Work;
use crate::store::{self, Conn};

#[derive(Clone, Debug, Serialize)]
pub struct WorkerReport {
    #[serde(flatten)]
    pub worker: Worker,
    #[serde(flatten)]
    pub work: Record,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// Real tasks answered, whether or not the answers count.
    pub answers: usize,
    pub counted: i64,
    pub median_ms: Option<u32>,
    pub attention: Passes,
    pub gold: Passes,
    pub repeats: Passes,
    pub flags: Vec<Flag>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Passes {
    pub passed: usize,
    pub taken: usize,
}

/// In the order they arrived.
pub async fn workers(app: &App, study: &Study) -> Result<Vec<WorkerReport>> {
    let mut records: Records = figures::get(app, study, ()).await?;
    let workers = store::workers::list(&mut app.db.connect().await?, study.id).await?;
    Ok(workers
        .into_iter()
        .map(|worker| records.take(worker))
        .collect())
}

pub(super) async fn worker(app: &App, study: &Study, worker: Worker) -> Result<WorkerReport> {
    Ok(figures::get::<Records>(app, study, ()).await?.take(worker))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Records(HashMap<WorkerId, Record>);

impl Records {
    /// Someone who arrived after the count had done nothing by then.
    fn take(&mut self, worker: Worker) -> WorkerReport {
        WorkerReport {
            work: self.0.remove(&worker.id).unwrap_or_default(),
            worker,
        }
    }
}

impl Figure for Records {
    const NAME: &str = "workers";
    type About = ();

    async fn count(snapshot: &mut Conn, study: &Study, (): ()) -> Result<Self> {
        let (reader, questions) = Reader::load(snapshot, study).await?;
        let counted =
            HashMap::<_, _>::from_iter(store::conduct::counted(snapshot, study.id).await?);
        let mut checks = checks(snapshot, study).await?;
        let (mut crowd, mut records) = (Crowd::new(questions), Vec::new());
        store::conduct::each_worker(snapshot, study.id, |work| {
            let conduct = Conduct {
                answers: reader.answers(&work),
                checks: checks.remove(&work.worker).unwrap_or_default(),
            };
            let record = Record {
                answers: conduct.answers.len(),
                counted: counted.get(&work.worker).copied().unwrap_or(0),
                median_ms: median_ms(&conduct),
                attention: passes(&conduct, CheckKind::Attention),
                gold: passes(&conduct, CheckKind::Gold),
                repeats: passes(&conduct, CheckKind::Repeat),
                flags: Vec::new(),
            };
            records.push((work.worker, record));
            crowd.add(conduct);
        })
        .await?;
        drop(reader);
        let flags = blocking(move || Ok(crowd.flags())).await?;
        let flagged = records
            .into_iter()
            .zip(flags)
            .map(|((worker, record), flags)| (worker, Record { flags, ..record }));
        Ok(Self(flagged.collect()))
    }
}

/// Turns stored answers into options by number.
struct Reader {
    /// In order, each with its index in `forms`.
    tasks: Vec<(TaskId, usize)>,
    /// A question's index, and the option that each answer is.
    forms: Vec<(usize, HashMap<String, usize>)>,
}

impl Reader {
    async fn load(snapshot: &mut Conn, study: &Study) -> Result<(Self, Vec<quality::Question>)> {
        let vocabulary = store::attributes::vocabulary(snapshot, study.id).await?;
        let all_forms = store::ballots::forms(snapshot, study.id, Question::ALL).await?;
        let texts = store::conduct::typed_texts(snapshot, study.id).await?;
        let (mut tasks, mut forms, mut questions) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &question) in Question::ALL.iter().enumerate() {
            let own = || all_forms.iter().filter(|form| form.question == question);
            let (typed, labels) = match question {
                Question::Discovery => typed_options(&texts, &study.settings.noun),
                Question::Prominence => {
                    let is_offered = |name: &String| own().any(|form| form.options.contains(name));
                    let offered = vocabulary
                        .0
                        .iter()
                        .filter(|a| !a.retired || is_offered(&a.name));
                    (
                        HashMap::new(),
                        offered.map(|attribute| attribute.name.clone()).collect(),
                    )
                }
                _ => (HashMap::new(), option_labels(question, &vocabulary)),
            };
            for form in own() {
                tasks.extend(form.tasks.iter().map(|&task| (task, forms.len())));
                let names = if question == Question::Prominence {
                    &labels
                } else {
                    &form.options
                };
                forms.push((
                    index,
                    names
                        .iter()
                        .cloned()
                        .zip(0..)
                        .chain(typed.clone())
                        .collect(),
                ));
            }
            questions.push(quality::Question {
                name: question.as_str(),
                labels,
                typed: question == Question::Discovery,
                fastest_ms: fastest_ms(question),
            });
        }
        tasks.sort_unstable();
        Ok((Self { tasks, forms }, questions))
    }

    fn answers(&self, work: &Work) -> Vec<Answered> {
        let answered = |(n, task): (usize, &TaskId)| {
            let at = self.tasks.binary_search_by_key(task, |&(id, _)| id).ok()?;
            let (question, options) = &self.forms[self.tasks[at].1];
            Some(Answered {
                question: *question,
                task: task.0,
                option: *options.get(&work.answers[n])?,
                position: work.option_places[n].map(|place| place as usize),
                elapsed_ms: work.elapsed_ms[n].map(|ms| ms as u32),
            })
        };
        work.tasks.iter().enumerate().filter_map(answered).collect()
    }
}

/// Seeing something and pressing one of two keys takes a person about 0.4 s at best, and each
/// doubling of the options adds to that. These limits lie below what a practised worker reaches.
fn fastest_ms(question: Question) -> u32 {
    match question {
        Question::Comparison | Question::Presence => 350,
        _ => 600,
    }
}

/// Each text's option, and the options' labels.
fn typed_options(texts: &[String], noun: &str) -> (HashMap<String, usize>, Vec<String>) {
    let (options, mut labels) =
        words::as_options(&Vec::from_iter(texts.iter().map(String::as_str)), noun);
    let wordless = labels.len();
    labels.push("(no word)".into());
    let options = options.into_iter().map(|option| option.unwrap_or(wordless));
    (texts.iter().cloned().zip(options).collect(), labels)
}

async fn checks(snapshot: &mut Conn, study: &Study) -> Result<HashMap<WorkerId, Vec<Checked>>> {
    let mut by_worker: HashMap<_, Vec<_>> = HashMap::new();
    for (worker, role, passed, chance) in store::conduct::checks(snapshot, study.id).await? {
        let kind = match role {
            Role::Work => continue,
            Role::Attention => CheckKind::Attention,
            Role::Gold => CheckKind::Gold,
            Role::Repeat => CheckKind::Repeat,
        };
        by_worker
            .entry(worker)
            .or_default()
            .extend(passed.map(|passed| Checked {
                kind,
                passed,
                chance,
            }));
    }
    Ok(by_worker)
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
