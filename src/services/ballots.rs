//! A question's counted answers as options by number, whatever kind of question it is.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::figures::Figure;
use super::{Result, blocking};
use crate::domain::ids::{TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::task::Subject;
use crate::domain::vocabulary::Vocabulary;
use crate::domain::worker::Source;
use crate::stats::{Indexer, Vote, Votes, words};
use crate::store::ballots::{Form, Stoppable};
use crate::store::{self, Conn};

/// In columns, which keeps a million answers small.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ballots {
    pub labels: Vec<String>,
    /// Oldest first.
    pub offers: Vec<Offer>,
    pub stoppable: Vec<Stoppable>,
    /// By their number.
    pub workers: Vec<(WorkerId, Source)>,
    /// The different answers, and the option that each is. A typed one may be none.
    pub words: Vec<String>,
    options: Vec<Option<usize>>,
    /// In order, each with its number of answers and whether it has all that it wants.
    tasks: Vec<(TaskId, u32, bool)>,
    voters: Vec<u32>,
    choices: Vec<u32>,
}

/// How many answered tasks offered these options to this many judges.
#[derive(Serialize, Deserialize)]
pub(super) struct Offer {
    pub options: Vec<String>,
    pub judges: i32,
    pub tasks: i64,
}

/// One task's counted answers.
pub(super) struct Ballot<'a> {
    pub task: TaskId,
    pub finished: bool,
    pub voters: &'a [u32],
    /// Indices of `words`.
    pub choices: &'a [u32],
}

/// Every dominance task has its own two attributes, so across tasks its options have these names.
const DOMINANCE_LABELS: [&str; 4] = [
    "has the first",
    "lacks the first",
    "has the second",
    "lacks the second",
];

impl Figure for Ballots {
    const NAME: &str = "ballots";
    type About = Question;

    async fn count(snapshot: &mut Conn, study: &Study, question: Question) -> Result<Self> {
        let forms = store::ballots::forms(snapshot, study.id, &[question]).await?;
        let mut ballots = Self::read(snapshot, study, question, &forms).await?;
        ballots.stoppable = store::ballots::stoppable(snapshot, study.id, question).await?;
        let vocabulary = store::attributes::vocabulary(snapshot, study.id).await?;
        let noun = study.settings.noun.clone();
        blocking(move || {
            ballots.offers = ballots.offers_among(forms);
            (ballots.options, ballots.labels) = match question {
                Question::Discovery => ballots.merged_words(&noun),
                _ => ballots.offered_words(question, vocabulary),
            };
            Ok(ballots)
        })
        .await
    }
}

impl Ballots {
    pub fn by_task(&self) -> impl Iterator<Item = Ballot<'_>> {
        let mut end = 0;
        self.tasks.iter().map(move |&(task, answers, finished)| {
            let own = end..end + answers as usize;
            end = own.end;
            Ballot {
                task,
                finished,
                voters: &self.voters[own.clone()],
                choices: &self.choices[own],
            }
        })
    }

    /// Each answer that is an option, with its task. Workers keep their numbers.
    pub fn each_vote(&self) -> impl Iterator<Item = (TaskId, Vote)> {
        self.by_task().zip(0..).flat_map(move |(ballot, task)| {
            ballot
                .voters
                .iter()
                .zip(ballot.choices)
                .filter_map(move |(&worker, &choice)| {
                    let option = self.options[choice as usize]? as u32;
                    Some((
                        ballot.task,
                        Vote {
                            task,
                            worker,
                            option,
                        },
                    ))
                })
        })
    }

    pub fn votes(&self, mut keeps: impl FnMut(TaskId, WorkerId) -> bool) -> Votes {
        let mut votes = Vec::with_capacity(self.voters.len());
        self.each_vote()
            .filter(|(task, vote)| keeps(*task, self.workers[vote.worker as usize].0))
            .for_each(|(_, vote)| votes.push(vote));
        Votes::new(votes, self.labels.len())
    }

    async fn read(
        snapshot: &mut Conn,
        study: &Study,
        question: Question,
        forms: &[Form],
    ) -> Result<Self> {
        let renamed = forms
            .iter()
            .filter(|form| form.question == Question::Dominance);
        let own_options: HashMap<_, _> = renamed
            .flat_map(|form| form.tasks.iter().map(|task| (task, &form.options)))
            .collect();
        let (mut new, mut workers, mut words) = (
            Self::default(),
            Indexer::default(),
            Indexer::<String>::default(),
        );
        store::ballots::each_task(snapshot, study.id, question, |places| {
            let (task, before) = (places[0].0, new.voters.len());
            for (worker, value) in places.iter().filter_map(|&(_, answer)| answer) {
                let place = own_options
                    .get(&task)
                    .and_then(|options| options.iter().position(|option| option == value));
                new.voters.push(workers.index(worker));
                new.choices
                    .push(words.index_of(place.map_or(value, |place| DOMINANCE_LABELS[place])));
            }
            let answers = new.voters.len() - before;
            new.tasks.extend((answers > 0).then_some((
                task,
                answers as u32,
                answers == places.len(),
            )));
        })
        .await?;
        let artificial =
            HashMap::<_, _>::from_iter(store::workers::artificial(snapshot, study.id).await?);
        let with_source = |id| (id, artificial.get(&id).copied().unwrap_or(Source::Human));
        new.workers = workers.into_keys().into_iter().map(with_source).collect();
        new.words = words.into_keys();
        Ok(new)
    }

    fn offers_among(&self, mut forms: Vec<Form>) -> Vec<Offer> {
        for form in &mut forms {
            form.tasks
                .retain(|id| self.tasks.binary_search_by_key(id, |task| task.0).is_ok());
        }
        forms.retain(|form| !form.tasks.is_empty());
        forms.sort_by_cached_key(|form| form.tasks.iter().min().copied());
        let offer = |form: Form| Offer {
            options: form.options,
            judges: form.judges,
            tasks: form.tasks.len() as i64,
        };
        forms.into_iter().map(offer).collect()
    }

    /// An attribute that no answered task offered would distort the chance levels.
    fn offered_words(
        &self,
        question: Question,
        vocabulary: Vocabulary,
    ) -> (Vec<Option<usize>>, Vec<String>) {
        let labels = if question != Question::Prominence || self.offers.is_empty() {
            option_labels(question, &vocabulary)
        } else {
            let names = vocabulary.0.into_iter().map(|attribute| attribute.name);
            names
                .filter(|name| self.offers.iter().any(|offer| offer.options.contains(name)))
                .collect()
        };
        let options = self
            .words
            .iter()
            .map(|word| labels.iter().position(|label| label == word));
        (options.collect(), labels)
    }

    /// Two typed answers are the same option when they merge into one candidate word.
    fn merged_words(&self, noun: &str) -> (Vec<Option<usize>>, Vec<String>) {
        let texts = Vec::from_iter(
            self.choices
                .iter()
                .map(|&choice| self.words[choice as usize].as_str()),
        );
        let (by_answer, labels) = words::as_options(&texts, noun);
        let mut options = vec![None; self.words.len()];
        for (&choice, option) in self.choices.iter().zip(by_answer) {
            options[choice as usize] = option;
        }
        (options, labels)
    }
}

/// The options of a question that is answered by choosing.
pub(super) fn option_labels(question: Question, vocabulary: &Vocabulary) -> Vec<String> {
    match question {
        Question::Dominance => DOMINANCE_LABELS.map(String::from).into(),
        _ => question.options(&Subject::default(), vocabulary),
    }
}
