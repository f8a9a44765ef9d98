//! The online description study: drawing its tasks, and its table.

use std::collections::{BTreeMap, HashMap, HashSet};

use rand::Rng;
use rand::seq::SliceRandom;
use serde::Serialize;
use utoipa::ToSchema;

use super::Lens;
use super::describing::USUAL_STATEMENTS;
use crate::describe::preference::{self, Outcome};
use crate::describe::{self, Statement};
use crate::domain::ids::ImageId;
use crate::domain::image::Image;
use crate::domain::preference::{Basis, Descriptions};
use crate::domain::question::Question;
use crate::domain::sampling::PairDraw;
use crate::domain::seed;
use crate::domain::study::Study;
use crate::domain::task::Subject;
use crate::services::jobs::Watch;
use crate::services::{App, Result};
use crate::store;

/// With fewer images than this outside the model's training, new pairs of any images are drawn.
const ENOUGH_UNSEEN: usize = 50;
/// Pairs drawn for each one wanted, since some have too few visible differences to choose among.
const SPARE: usize = 2;

type Pair = (ImageId, ImageId);
/// A pair with its votes for each of the model's attributes, where the judges are to describe it.
type Candidate = (Pair, Option<Vec<i32>>);

/// One row of the paper's Table 1.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = PreferenceRow)]
pub struct Row {
    pub described_by: Basis,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Pairs that still wait for judges, and are left out.
    pub unfinished: usize,
}

/// A row for each basis that has tasks.
pub async fn table(app: &App, study: &Study) -> Result<Vec<Row>> {
    let tallies =
        store::applications::preference_tallies(&mut app.db.connect().await?, study.id).await?;
    let row = |&basis: &Basis| {
        let own = tallies.iter().filter(|(detail, ..)| {
            Descriptions::from_detail(detail).is_some_and(|d| d.basis == basis)
        });
        let (unfinished, finished): (Vec<_>, Vec<_>) = own.partition(|(.., waiting)| *waiting);
        (finished.len() + unfinished.len() > 0).then(|| Row {
            described_by: basis,
            outcome: Outcome::of(
                finished
                    .iter()
                    .map(|(_, ours, theirs, _)| (*ours as usize, *theirs as usize)),
            ),
            unfinished: unfinished.len(),
        })
    };
    Ok(Basis::ALL.iter().filter_map(row).collect())
}

/// Up to `count` new tasks. The newest model gives every direction, whatever chose the attributes.
pub async fn draw(
    app: &App,
    study: &Study,
    basis: Basis,
    count: usize,
    seed: u64,
) -> Result<Vec<Subject>> {
    let lens = Lens::open(app, study, None).await?;
    let (mut images, _) = lens.scorable_images().await?;
    let mut rng = seed::rng(seed, "preference");
    let wanted = SPARE * count + ENOUGH_UNSEEN;
    let asked = asked_pairs(&lens, basis).await?;
    let mut candidates = match basis {
        Basis::Model => new_pairs(&lens, &images, &asked, wanted, &mut rng),
        Basis::Truth => voted_pairs(&lens, &images, &asked, &mut rng).await?,
    };
    candidates.truncate(wanted);

    let needed: HashSet<ImageId> = candidates.iter().flat_map(|((a, b), _)| [*a, *b]).collect();
    images.retain(|image| needed.contains(&image.id));
    if images.is_empty() {
        return Ok(Vec::new());
    }
    let scores = lens
        .model
        .score_images(app, &images, &Watch::default())
        .await?;
    let rows: HashMap<ImageId, usize> = images.iter().map(|image| image.id).zip(0..).collect();
    let task = |((left, right), votes): Candidate| {
        let mut ranked = lens
            .model
            .model
            .differences(scores.of(rows[&left]), scores.of(rows[&right]));
        let described = match votes {
            None => describe::most_prominent(&ranked, USUAL_STATEMENTS),
            Some(votes) => {
                // Shuffled first, so that the model does not break the judges' ties.
                ranked.shuffle(&mut rng);
                ranked.sort_by_key(|difference| -votes[difference.attribute]);
                let chosen = ranked.partition_point(|difference| votes[difference.attribute] > 0);
                describe::most_prominent(&ranked[..chosen], USUAL_STATEMENTS)
            }
        };
        let baseline = preference::baseline(&ranked, &described, &mut rng)?;
        let sentences =
            [described, baseline].map(|said: Vec<Statement>| lens.language.compare(&said));
        Some(Descriptions::subject(left, right, sentences, basis))
    };
    Ok(candidates
        .into_iter()
        .filter_map(task)
        .take(count)
        .collect())
}

/// The pairs that have a task of this basis already, and for the model those that it may have met.
async fn asked_pairs(lens: &Lens, basis: Basis) -> Result<HashSet<Pair>> {
    let mut conn = lens.app.db.connect().await?;
    let mut tasks = store::tasks::list(&mut conn, lens.study.id, Question::Preference).await?;
    tasks.retain(|task| Descriptions::of(&task.subject).is_some_and(|other| other.basis == basis));
    if basis == Basis::Model {
        for question in [Question::Prominence, Question::Comparison] {
            tasks.extend(store::tasks::list(&mut conn, lens.study.id, question).await?);
        }
    }
    Ok(tasks
        .iter()
        .filter_map(|task| task.subject.as_pair())
        .collect())
}

fn new_pairs(
    lens: &Lens,
    images: &[Image],
    asked: &HashSet<Pair>,
    wanted: usize,
    rng: &mut impl Rng,
) -> Vec<Candidate> {
    let only_unseen = images.iter().filter(|image| lens.is_unseen(image)).count() >= ENOUGH_UNSEEN;
    let mut pool: Vec<ImageId> = images
        .iter()
        .filter(|i| !only_unseen || lens.is_unseen(i))
        .map(|image| image.id)
        .collect();
    // Each image may need its features computed, so no more are used than the pairs need.
    pool.shuffle(rng);
    pool.truncate(wanted);
    let positions: HashMap<ImageId, usize> = pool.iter().copied().zip(0..).collect();
    let asked: Vec<_> = asked
        .iter()
        .filter_map(|(a, b)| Some((*positions.get(a)?, *positions.get(b)?)))
        .collect();
    let drawn = PairDraw::new(&vec![0; pool.len()], &asked, rng).take(wanted);
    drawn.map(|(a, b)| ((pool[a], pool[b]), None)).collect()
}

async fn voted_pairs(
    lens: &Lens,
    images: &[Image],
    asked: &HashSet<Pair>,
    rng: &mut (impl Rng + Send),
) -> Result<Vec<Candidate>> {
    let tallies = store::labels::tallies(
        &mut lens.app.db.connect().await?,
        lens.study.id,
        &[Question::Prominence],
    )
    .await?;
    let usable: HashSet<ImageId> = images.iter().map(|image| image.id).collect();
    let mut votes: BTreeMap<Pair, Vec<i32>> = BTreeMap::new();
    for tally in tallies {
        let pair = tally.left_image.zip(tally.right_image);
        let pair = pair.filter(|pair| {
            usable.contains(&pair.0) && usable.contains(&pair.1) && !asked.contains(pair)
        });
        if let Some((pair, attribute)) =
            pair.zip(lens.attributes.iter().position(|name| *name == tally.value))
        {
            votes
                .entry(pair)
                .or_insert_with(|| vec![0; lens.attributes.len()])[attribute] += tally.answers;
        }
    }
    let mut candidates: Vec<Candidate> = votes
        .into_iter()
        .map(|(pair, votes)| (pair, Some(votes)))
        .collect();
    candidates.shuffle(rng);
    // A pair that is still collecting votes has no ground truth yet, so those come last.
    let judges = lens.study.settings.judges_for(Question::Prominence);
    candidates.sort_by_key(|(_, votes)| -votes.iter().flatten().sum::<i32>().min(judges));
    Ok(candidates)
}
