//! Turning tasks into what a worker reads and sees.

use std::collections::HashMap;

use super::views::{OptionView, TaskView};
use crate::domain::ids::{ImageId, TaskId};
use crate::domain::image;
use crate::domain::preference::Descriptions;
use crate::domain::showing::{Role, Showing};
use crate::domain::study::Study;
use crate::domain::task::Task;
use crate::domain::vocabulary::Vocabulary;
use crate::services::Result;
use crate::store::{self, Conn};

pub struct Presenter<'s> {
    study: &'s Study,
    vocabulary: Vocabulary,
    tasks: HashMap<TaskId, Task>,
    displays: HashMap<ImageId, String>,
    montages: HashMap<String, Vec<ImageId>>,
}

impl<'s> Presenter<'s> {
    pub async fn load(conn: &mut Conn, study: &'s Study, tasks: Vec<Task>) -> Result<Self> {
        let images: Vec<ImageId> = tasks
            .iter()
            .flat_map(|task| task.subject.images(false))
            .collect();
        let mut displays: HashMap<_, _> = store::images::displays(conn, &images)
            .await?
            .into_iter()
            .collect();
        let mut montages = HashMap::new();
        for task in &tasks {
            if let Some(category) = task
                .subject
                .category
                .as_ref()
                .filter(|c| !montages.contains_key(*c))
            {
                let montage = store::images::montage(conn, study.id, category).await?;
                montages.insert(
                    category.clone(),
                    montage.iter().map(|(id, _)| *id).collect(),
                );
                displays.extend(montage);
            }
        }
        let vocabulary = store::attributes::vocabulary(conn, study.id).await?;
        let tasks = tasks.into_iter().map(|task| (task.id, task)).collect();
        Ok(Self {
            study,
            vocabulary,
            tasks,
            displays,
            montages,
        })
    }

    /// In the order shown.
    pub fn images(&self, showing: &Showing) -> Vec<ImageId> {
        let subject = &self.tasks[&showing.task_id].subject;
        match &subject.category {
            Some(category) => self.montages[category].clone(),
            None => subject.images(showing.swapped),
        }
    }

    pub fn view(&self, id: String, showing: &Showing) -> TaskView {
        let Task {
            question, subject, ..
        } = &self.tasks[&showing.task_id];
        let option = |id: &String| {
            let (label, help) = match Descriptions::of(subject).zip(showing.meaning(id)) {
                Some((both, candidate)) => (both.sentence(candidate).to_owned(), String::new()),
                None => question.option_text(id, &self.vocabulary),
            };
            OptionView {
                id: id.clone(),
                label,
                help,
            }
        };
        let (prompt, hint) = match (showing.role, showing.accepted_options().first()) {
            (Role::Attention, Some(asked_for)) => (
                format!("Attention check: choose “{}”.", option(asked_for).label),
                "Choose it whatever the images show.".to_owned(),
            ),
            _ => (
                question.prompt(subject, &self.vocabulary, &self.study.settings.noun),
                question.hint(subject, &self.vocabulary),
            ),
        };
        TaskView {
            id,
            question: *question,
            prompt,
            hint,
            images: self
                .images(showing)
                .iter()
                .map(|id| image::url(&self.displays[id]))
                .collect(),
            options: showing.options.iter().map(option).collect(),
        }
    }
}
