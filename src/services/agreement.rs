//! How far a study's judges agree, with what a reader must know to trust the figures.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::ballots::Ballots;
use super::{App, Result, blocking, recent};
use crate::domain::ids::{TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::text::counted;
use crate::domain::worker::Source;
use crate::stats::agreement::{Agreement, OptionShare, Scale, agreement};
use crate::stats::confusion::{Confusion, confusion};
use crate::stats::position::{self, PositionBias};
use crate::stats::{Tally, Votes};
use crate::store::ballots::{Form, Stoppable};
use crate::store::{self, Conn};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub question: Question,
    #[serde(flatten)]
    pub figures: Agreement,
    pub options: Vec<NamedShare>,
    /// In the order of `options`. Typed answers have too many options for one.
    pub confusion: Option<Confusion>,
    /// What produced the answers.
    pub sources: BTreeSet<Source>,
    /// Each list of attributes that prominence votes were cast under, oldest first.
    pub vocabularies: Vec<VocabularyUse>,
    /// Present when some tasks may stop early. The figures leave those tasks out.
    pub early_stopping: Option<Saving>,
    /// Sentences to show beside the figures.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct NamedShare {
    pub name: String,
    #[serde(flatten)]
    pub share: OptionShare,
}

#[derive(Clone, Debug, Serialize)]
pub struct VocabularyUse {
    pub attributes: Vec<String>,
    pub pairs: i64,
}

/// What early stopping did to the tasks that it applies to.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Saving {
    /// Those with a vote, and their votes.
    pub tasks: usize,
    pub votes: usize,
    /// The votes that the ended ones did not need.
    pub saved_votes: usize,
    /// That, as a share of what the ended ones would have cost.
    pub saved_share: Option<f64>,
}

pub async fn measure(app: &App, study: &Study, question: Question) -> Result<Report> {
    recent::figure(
        app,
        study,
        format!("agreement on {question}"),
        |app, study| async move {
            in_snapshot(&mut app.db.snapshot().await?, &study, question, None).await
        },
    )
    .await
}

/// `None` when no answer was given on a screen of options.
pub async fn position_bias(
    app: &App,
    study: &Study,
    question: Question,
) -> Result<Option<PositionBias>> {
    let mut rows = recent::figure(
        app,
        study,
        format!("positions on {question}"),
        |app, study| async move {
            Ok(store::ballots::positions(&mut app.db.connect().await?, study.id, question).await?)
        },
    )
    .await?;
    // Lists of different lengths cannot be pooled, so take the length that most votes had.
    let mut votes_by_length = HashMap::new();
    rows.iter()
        .for_each(|&(_, length, _, votes)| *votes_by_length.entry(length).or_insert(0) += votes);
    let Some((usual, _)) = votes_by_length
        .into_iter()
        .max_by_key(|&(length, votes)| (votes, length))
    else {
        return Ok(None);
    };
    rows.retain(|&(_, length, ..)| length == usual);
    let of_worker = |rows: &[(WorkerId, i32, i32, i64)]| {
        let mut counts = vec![0; usual as usize];
        rows.iter()
            .for_each(|&(_, _, position, votes)| counts[position as usize] = votes as usize);
        counts
    };
    Ok(position::position_bias(&Vec::from_iter(
        rows.chunk_by(|a, b| a.0 == b.0).map(of_worker),
    )))
}

/// `without` gives the figures as they would be just after excluding that worker.
pub(super) async fn in_snapshot(
    conn: &mut Conn,
    study: &Study,
    question: Question,
    without: Option<WorkerId>,
) -> Result<Report> {
    let Ballots {
        mut rows,
        labels,
        forms,
    } = Ballots::load(conn, study, question).await?;
    let stoppable = store::ballots::stoppable(conn, study.id, question).await?;
    let workers = store::workers::list(conn, study.id).await?;
    let usual = forms
        .iter()
        .filter(|form| form.judges > 0)
        .max_by_key(|form| form.tasks);
    let judges = usual.map_or(study.settings.judges_for(question), |form| form.judges) as usize;

    blocking(move || {
        rows.retain(|&(_, worker, _)| Some(worker) != without);
        let early_stopping = (!stoppable.is_empty()).then(|| set_aside(&mut rows, &stoppable));
        let (votes, _, voters) = Votes::from_rows(rows, labels.len());
        let voters = BTreeSet::from_iter(voters);
        let scale = if question == Question::Comparison {
            Scale::Ordinal
        } else {
            Scale::Nominal
        };
        let figures = agreement(&votes, judges, scale);
        let named = labels
            .into_iter()
            .zip(&figures.options)
            .map(|(name, &share)| NamedShare { name, share });
        let mut report = Report {
            question,
            options: named.collect(),
            figures,
            confusion: (question != Question::Discovery).then(|| confusion(&Tally::new(&votes))),
            sources: workers
                .iter()
                .filter(|w| voters.contains(&w.id))
                .map(|w| w.source)
                .collect(),
            vocabularies: if question == Question::Prominence {
                vocabularies(forms)
            } else {
                Vec::new()
            },
            early_stopping,
            notes: Vec::new(),
        };
        report.notes = notes(&report);
        Ok(report)
    })
    .await
}

/// Tasks stop because their judges agree, so counting them would flatter or distort every figure.
fn set_aside(rows: &mut Vec<(TaskId, WorkerId, usize)>, stoppable: &[Stoppable]) -> Saving {
    let mut votes: HashMap<TaskId, usize> = stoppable.iter().map(|task| (task.id, 0)).collect();
    rows.retain(|(task, ..)| votes.get_mut(task).map(|votes| *votes += 1).is_none());
    let ended = || stoppable.iter().filter(|task| task.ended);
    let full_cost: usize = ended().map(|task| task.judges as usize).sum();
    let saved_votes = ended()
        .map(|task| (task.judges as usize).saturating_sub(votes[&task.id]))
        .sum();
    Saving {
        tasks: votes.values().filter(|&&votes| votes > 0).count(),
        votes: votes.values().sum(),
        saved_votes,
        saved_share: (full_cost > 0).then(|| saved_votes as f64 / full_cost as f64),
    }
}

fn vocabularies(forms: Vec<Form>) -> Vec<VocabularyUse> {
    let mut uses: Vec<VocabularyUse> = Vec::new();
    for form in forms {
        match uses
            .iter_mut()
            .find(|known| known.attributes == form.options)
        {
            Some(known) => known.pairs += form.tasks,
            None => uses.push(VocabularyUse {
                attributes: form.options,
                pairs: form.tasks,
            }),
        }
    }
    uses
}

fn notes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    let extent = if report.sources.len() == 1 {
        "These"
    } else {
        "Some of these"
    };
    for (source, what) in [
        (Source::Simulated, "simulated"),
        (Source::Model, "model-labelled"),
    ] {
        if report.sources.contains(&source) {
            notes.push(format!(
                "{extent} answers are {what}, and say nothing about human judges."
            ));
        }
    }
    if let Some(saving) = &report.early_stopping {
        notes.push(format!(
            "Early stopping has saved {}, {:.0}% of the cost of the tasks that it applied to. The figures leave out those {}, and use only the tasks that always get every judge.",
            counted(saving.saved_votes, "vote"),
            100.0 * saving.saved_share.unwrap_or(0.0),
            counted(saving.tasks, "task"),
        ));
    }
    if report.vocabularies.len() > 1 {
        let offered = |name: &&str| {
            report
                .vocabularies
                .iter()
                .all(|v| v.attributes.iter().any(|a| a == name))
        };
        let names = report.options.iter().map(|option| option.name.as_str());
        notes.push(format!(
            "The votes were cast under {} different vocabularies, and the figures pool them. Not every pair offered: {}.",
            report.vocabularies.len(),
            Vec::from_iter(names.filter(|name| !offered(name))).join(", ")
        ));
    }
    notes
}
