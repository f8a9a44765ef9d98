//! Adding tasks to a study.

use std::collections::{BTreeSet, HashMap, HashSet};

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::applications::preferences;
use super::{Actor, App, Error, Result, blocking};
use crate::domain::ids::{AttributeId, ImageId};
use crate::domain::image::Image;
use crate::domain::preference::Basis;
use crate::domain::question::Question;
use crate::domain::sampling::{PairDraw, in_turn};
use crate::domain::study::Study;
use crate::domain::task::{NewTask, Subject};
use crate::domain::vocabulary::Vocabulary;
use crate::domain::{seed, settings};
use crate::store::{self, Conn};

const MAX_COUNT: usize = 2_000_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SampleRequest {
    pub question: Question,
    /// In all. Attributes or categories share it evenly.
    pub count: usize,
    #[serde(default)]
    pub seed: u64,
    /// The attributes to ask about; all of them when empty.
    #[serde(default)]
    pub attributes: Vec<String>,
    /// By default, the study's number for this question.
    #[serde(default)]
    pub judges: Option<i32>,
    /// For preference tasks: what chooses the description's attributes. By default, the model.
    #[serde(default)]
    pub described_by: Option<Basis>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Sampled {
    pub question: Question,
    pub added: usize,
    pub judges: i32,
    /// The question's tasks now.
    pub tasks: usize,
}

/// Adds exactly the number asked for, or nothing.
pub async fn sample(
    app: &App,
    actor: &Actor,
    study: &Study,
    request: &SampleRequest,
) -> Result<Sampled> {
    let question = request.question;
    settings::between("count", request.count, 1, MAX_COUNT)?;
    // This may have to compute features, so it comes before the study is locked.
    let described = described_pairs(app, study, request).await?;
    let mut tx = app.db.begin().await?;
    let study = store::studies::lock(&mut tx, study.id).await?;
    let judges = request
        .judges
        .unwrap_or(study.settings.judges_for(question));
    settings::between("judges", judges, 1, 1_000)?;

    let vocabulary = store::attributes::vocabulary(&mut tx, study.id).await?;
    let mut images = store::images::list(&mut tx, study.id).await?;
    images.retain(|image| !image.withdrawn);
    let existing = store::tasks::list(&mut tx, study.id, question).await?;
    let pool = Pool {
        images,
        attributes: attributes_to_ask(request, &vocabulary)?,
        existing: existing.into_iter().map(|task| task.subject).collect(),
        described,
        seed: request.seed,
    };
    let (count, before) = (request.count, pool.existing.len());
    let subjects = blocking(move || pool.draw(question, count)).await?;
    if subjects.len() < count {
        return Err(too_few(&study, question, subjects.len()));
    }

    let added = add_tasks(&mut tx, &study, question, subjects, judges).await?;
    actor
        .did(&mut tx, study.id, "tasks.sample", json!(request))
        .await?;
    tx.commit().await?;
    Ok(Sampled {
        question,
        added,
        judges,
        tasks: before + added,
    })
}

/// Adds tasks for workers, under the study's lock. Returns how many were new.
pub async fn add_tasks(
    tx: &mut Conn,
    study: &Study,
    question: Question,
    subjects: Vec<Subject>,
    judges: i32,
) -> Result<usize> {
    let vocabulary = store::attributes::vocabulary(tx, study.id).await?;
    let new = |subject| NewTask {
        options: question.options(&subject, &vocabulary),
        subject,
        judges,
    };
    let tasks: Vec<NewTask> = subjects.into_iter().map(new).collect();
    let added = store::tasks::insert(tx, study.id, question, &tasks).await?;
    if let (Some(_), Some(&first)) = (study.settings.early_stopping, added.iter().min()) {
        store::tasks::apply_stop_rule(tx, study.id, &study.settings, Some(first)).await?;
    }
    Ok(added.len())
}

async fn described_pairs(
    app: &App,
    study: &Study,
    request: &SampleRequest,
) -> Result<Vec<Subject>> {
    match (request.question, request.described_by) {
        (Question::Preference, basis) => {
            preferences::draw(
                app,
                study,
                basis.unwrap_or(Basis::Model),
                request.count,
                request.seed,
            )
            .await
        }
        (_, None) => Ok(Vec::new()),
        _ => Err(Error::Invalid(
            "Only preference tasks have descriptions. Leave out what they are described by.".into(),
        )),
    }
}

fn attributes_to_ask(request: &SampleRequest, vocabulary: &Vocabulary) -> Result<Vec<AttributeId>> {
    let question = request.question;
    let (needed, can_choose) = match question {
        Question::Prominence => (2, false),
        Question::Dominance => (2, true),
        Question::Comparison | Question::Presence => (1, true),
        Question::Discovery | Question::Preference => (0, false),
    };
    if !can_choose && !request.attributes.is_empty() {
        return Err(Error::Invalid(format!(
            "A {question} task is not about one attribute. Leave the attributes out."
        )));
    }
    let chosen = request
        .attributes
        .iter()
        .map(|name| Ok(vocabulary.find(name)?.id))
        .collect::<Result<Vec<_>>>()?;
    let active = vocabulary.active().map(|attribute| attribute.id);
    let attributes: Vec<_> = active
        .filter(|id| chosen.is_empty() || chosen.contains(id))
        .collect();
    if attributes.len() < needed {
        return Err(Error::Invalid(format!(
            "The {question} question needs {needed} or more attributes in use, and has {}. Add some, or find \
             them first with the discovery question.",
            attributes.len()
        )));
    }
    Ok(attributes)
}

fn too_few(study: &Study, question: Question, available: usize) -> Error {
    let more = match question {
        Question::Dominance => "add attributes or categories",
        Question::Presence => "add images",
        Question::Preference => {
            "add images or votes; a pair needs more visible differences than its description names"
        }
        _ if study.folds > 1 => {
            "add images, or make a study with fewer folds, since pairs stay inside a fold"
        }
        _ => "add images",
    };
    Error::Invalid(format!(
        "Only {available} more {question} tasks can be made, so none was added. Ask for that many or fewer, or {more}."
    ))
}

struct Pool {
    images: Vec<Image>,
    attributes: Vec<AttributeId>,
    existing: HashSet<Subject>,
    /// The preference tasks that could be added.
    described: Vec<Subject>,
    seed: u64,
}

impl Pool {
    fn draw(&self, question: Question, count: usize) -> Result<Vec<Subject>> {
        // Ids differ between databases, so each supply is seeded by its position instead.
        let attributes = self.attributes.iter().enumerate();
        Ok(match question {
            Question::Prominence | Question::Discovery => {
                self.pairs(None, question.as_str()).take(count).collect()
            }
            Question::Preference => self.described.clone(),
            Question::Comparison => {
                let supplies =
                    attributes.map(|(n, &id)| self.pairs(Some(id), &format!("comparison {n}")));
                in_turn(supplies.collect(), count)
            }
            Question::Presence => {
                let supplies = attributes.map(|(n, &id)| {
                    let all = self
                        .images
                        .iter()
                        .map(|image| Subject::image(image.id).about(id));
                    self.shuffled(all, &format!("presence {n}"))
                });
                in_turn(supplies.collect(), count)
            }
            Question::Dominance => in_turn(self.attribute_pairs_by_category()?, count),
        })
    }

    fn pairs(
        &self,
        attribute: Option<AttributeId>,
        purpose: &str,
    ) -> impl Iterator<Item = Subject> + use<'_> {
        let index: HashMap<ImageId, usize> = self
            .images
            .iter()
            .enumerate()
            .map(|(n, image)| (image.id, n))
            .collect();
        let existing = self
            .existing
            .iter()
            .filter(|subject| subject.attribute == attribute);
        let existing: Vec<_> = existing
            .filter_map(Subject::as_pair)
            .filter_map(|(a, b)| Some((*index.get(&a)?, *index.get(&b)?)))
            .collect();
        let folds: Vec<i32> = self.images.iter().map(|image| image.fold).collect();
        PairDraw::new(&folds, &existing, seed::rng(self.seed, purpose)).map(move |(a, b)| Subject {
            attribute,
            ..Subject::pair(self.images[a].id, self.images[b].id)
        })
    }

    fn attribute_pairs_by_category(&self) -> Result<Vec<std::vec::IntoIter<Subject>>> {
        let categories: BTreeSet<&str> = self
            .images
            .iter()
            .filter_map(|image| image.category.as_deref())
            .collect();
        if categories.is_empty() {
            return Err(Error::Invalid(
                "The dominance question shows a category's images, and none has a category. Import a categories file first.".into(),
            ));
        }
        let supply = |category: &str| {
            let ids = &self.attributes;
            let pairs =
                (0..ids.len()).flat_map(|a| (a + 1..ids.len()).map(move |b| (ids[a], ids[b])));
            self.shuffled(
                pairs.map(|(a, b)| Subject::category(category, a, b)),
                &format!("dominance {category}"),
            )
        };
        Ok(categories.into_iter().map(supply).collect())
    }

    fn shuffled(
        &self,
        all: impl Iterator<Item = Subject>,
        purpose: &str,
    ) -> std::vec::IntoIter<Subject> {
        let mut new: Vec<Subject> = all
            .filter(|subject| !self.existing.contains(subject))
            .collect();
        new.shuffle(&mut seed::rng(self.seed, purpose));
        new.into_iter()
    }
}
