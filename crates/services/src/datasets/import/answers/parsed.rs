//! A file's answers, held as small numbers: 24 bytes a row, whatever its text.

use std::collections::HashMap;

use domain::ids::{ImageId, WorkerId};
use domain::question::Question;
use domain::task::Subject;
use domain::worker::Source;
use store::bulk::{Bulk, StoredWorker};

use crate::Result;
use crate::datasets::import::Changes;

type BeforeCommit = Box<dyn FnOnce(&mut Bulk, &mut Changes) -> Result<()>>;

/// Identifies a task: its two images, and the number of its topic.
pub(super) type Key = [u32; 3];

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub task: Key,
    pub worker: u32,
    pub value: u32,
    pub line: u32,
}

pub(super) struct WorkerEntry {
    pub name: String,
    pub stored: Option<WorkerId>,
    pub source: Option<Source>,
    erased: bool,
    pub in_file: bool,
}

#[derive(Default)]
pub struct ParsedAnswers {
    pub(super) entries: Vec<Entry>,
    /// The study's workers, and then those that only the file has.
    pub(super) workers: Vec<WorkerEntry>,
    pub(super) values: Vec<String>,
    /// Rows that were left out because their worker was erased.
    pub(super) erased: usize,
    /// Further work of the import, run after the answers are stored and before the commit.
    pub before_commit: Option<BeforeCommit>,
    question: Question,
    images: Vec<Option<ImageId>>,
    /// Subjects without their images.
    topics: Vec<Subject>,
    worker_numbers: HashMap<String, u32>,
    value_numbers: HashMap<String, u32>,
    image_numbers: HashMap<Option<ImageId>, u32>,
    topic_numbers: HashMap<Subject, u32>,
}

impl ParsedAnswers {
    pub(super) fn new(
        question: Question,
        stored: Vec<StoredWorker>,
        images: impl Iterator<Item = ImageId>,
    ) -> Self {
        let mut new = Self {
            question,
            images: images.map(Some).chain([None]).collect(),
            ..Self::default()
        };
        new.image_numbers = new.images.iter().copied().zip(0..).collect();
        for (worker, number) in stored.into_iter().zip(0..) {
            // We issue the pseudonyms, so one wins over a name that looks like it.
            if let Some(name) = worker.imported_as {
                new.worker_numbers.entry(name).or_insert(number);
            }
            new.worker_numbers.insert(worker.pseudonym.clone(), number);
            new.workers.push(WorkerEntry {
                name: worker.pseudonym,
                stored: Some(worker.id),
                source: None,
                erased: worker.erased,
                in_file: false,
            });
        }
        new
    }

    /// `value` is the answer as its task stores it, and `line` is where messages will point.
    pub fn add(
        &mut self,
        line: usize,
        (subject, value): (Subject, String),
        worker: String,
        source: Option<Source>,
    ) {
        let worker = *(self.worker_numbers.entry(worker)).or_insert_with_key(|name| {
            self.workers.push(WorkerEntry {
                name: name.clone(),
                stored: None,
                source,
                erased: false,
                in_file: true,
            });
            self.workers.len() as u32 - 1
        });
        let mentioned = &mut self.workers[worker as usize];
        if mentioned.erased {
            self.erased += 1;
            return;
        }
        mentioned.in_file = true;
        let value = *self.value_numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        });
        let [left, right] = [subject.left, subject.right].map(|image| self.image_numbers[&image]);
        let topic =
            *(self.topic_numbers.entry(topic(self.question, &subject))).or_insert_with(|| {
                self.topics.push(subject);
                self.topics.len() as u32 - 1
            });
        self.entries.push(Entry {
            task: [left, right, topic],
            worker,
            value,
            line: line as u32,
        });
    }

    /// `None` if the file cannot mention it.
    pub(super) fn key(&self, subject: &Subject) -> Option<Key> {
        Some([
            *self.image_numbers.get(&subject.left)?,
            *self.image_numbers.get(&subject.right)?,
            *self.topic_numbers.get(&topic(self.question, subject))?,
        ])
    }

    pub(super) fn subject(&self, [left, right, topic]: Key) -> Subject {
        Subject {
            left: self.images[left as usize],
            right: self.images[right as usize],
            ..self.topics[topic as usize].clone()
        }
    }

    pub(super) fn value(&self, entry: &Entry) -> &str {
        &self.values[entry.value as usize]
    }
}

/// The subject without its images.
fn topic(question: Question, subject: &Subject) -> Subject {
    question.kind().identity(Subject {
        left: None,
        right: None,
        ..subject.clone()
    })
}
