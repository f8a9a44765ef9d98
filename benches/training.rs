//! Times the paper's method under cross-validation, and one pair's confidences.
//!
//! `cargo bench --bench training -- DIR`, where DIR holds `attributes.txt`, `votes.csv`,
//! `comparisons.csv` and `features.csv`. Reading the files is not timed.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use learning::evaluation::credit;
use learning::folds::Plan;
use learning::{
    Comparison, Inputs, Labels, Model, ModelKind, Order, Progress, Recipe, Route, VotedPair,
};
use ndarray::Array2;
use rayon::prelude::*;

const RUNS: usize = 7;

fn main() -> Result<(), Box<dyn Error>> {
    let Some(folder) = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with("--"))
    else {
        println!("Skipped. To run it: cargo bench --bench training -- DIR");
        return Ok(());
    };
    let (labels, inputs) = read(Path::new(&folder))?;
    let tuned = Recipe::new(labels.attributes, Route::Svm, ModelKind::Paper);
    // scikit-learn's C of 0.1 is 0.2 here, where the loss carries a factor of a half.
    let fixed = Recipe {
        ranker_c: Some(1.0),
        svm_c: Some(0.2),
        ..tuned.clone()
    };
    for (name, recipe) in [("fixed C", &fixed), ("tuned C", &tuned)] {
        let mut seconds = Vec::new();
        let mut figures = [0.0; 5];
        for _ in 0..RUNS {
            let started = Instant::now();
            figures = cross_validate(&labels, &inputs, recipe);
            seconds.push(started.elapsed().as_secs_f64());
        }
        seconds.sort_by(f64::total_cmp);
        let [ranker, widest, paper @ ..] = figures;
        println!(
            "{name}: median {:.3} s; ranker {ranker:.3}, widest {widest:.3}, paper {paper:.3?}",
            seconds[RUNS / 2]
        );
    }

    for &model in ModelKind::ALL {
        let fitted = Model::fit(
            &labels,
            &inputs,
            &Recipe {
                model,
                ..fixed.clone()
            },
            Progress::default().meter(),
        )?;
        let (scores, mut out) = (fitted.score(&inputs)?, vec![0.0; labels.attributes]);
        let started = Instant::now();
        for pair in labels.pairs.iter().cycle().take(1_000_000) {
            fitted.confidences(
                scores.of(pair.left),
                scores.of(pair.right),
                black_box(&mut out),
            );
        }
        println!(
            "{}: {:.0} ns for a pair's confidences",
            model.name(),
            started.elapsed().as_secs_f64() * 1e3
        );
    }
    Ok(())
}

/// The means over the folds of: ranker accuracy, widest at k = 1, and the model at k = 1 to 3.
fn cross_validate(labels: &Labels, inputs: &Inputs, recipe: &Recipe) -> [f64; 5] {
    let split = Plan::find(labels, None, 0).expect("folds").splits.remove(0);
    let folds: Vec<_> = split.usable_folds(&labels.pairs).collect();
    let test = |(fold, tested): &(usize, Vec<usize>)| {
        let training = labels.restricted(|image| split.fold_of[image] != *fold);
        let model =
            Model::fit(&training, inputs, recipe, Progress::default().meter()).expect("a model");
        let scores = model.score(inputs).expect("scores");
        let mut ordered = labels
            .restricted(|image| split.fold_of[image] == *fold)
            .comparisons;
        ordered.retain(|pair| pair.order != Order::Same);
        let rightly = ordered.iter().filter(|pair| {
            let gap = scores.of(pair.left)[pair.attribute] - scores.of(pair.right)[pair.attribute];
            f64::from(gap) * pair.order.sign() > 0.0
        });
        let mut figures = [
            rightly.count() as f64 / ordered.len() as f64,
            0.0,
            0.0,
            0.0,
            0.0,
        ];
        for pair in tested.iter().map(|&pair| &labels.pairs[pair]) {
            let ranked = model.differences(scores.of(pair.left), scores.of(pair.right));
            let widest = ranked
                .iter()
                .max_by(|a, b| a.gap.abs().total_cmp(&b.gap.abs()))
                .expect("attributes");
            figures[1] += credit(&pair.votes, widest.attribute, 1) / tested.len() as f64;
            for k in 1..=3 {
                figures[1 + k] += credit(&pair.votes, ranked[0].attribute, k) / tested.len() as f64;
            }
        }
        figures
    };
    let by_fold: Vec<[f64; 5]> = folds.par_iter().map(test).collect();
    std::array::from_fn(|i| {
        by_fold.iter().map(|figures| figures[i]).sum::<f64>() / by_fold.len() as f64
    })
}

fn read(folder: &Path) -> Result<(Labels, Inputs), Box<dyn Error>> {
    let rows = |name: &str| {
        csv::Reader::from_path(folder.join(name))?
            .records()
            .collect::<Result<Vec<_>, _>>()
    };
    let vocabulary = std::fs::read_to_string(folder.join("attributes.txt"))?;
    let attribute: HashMap<&str, usize> = vocabulary.lines().zip(0..).collect();
    let table = rows("features.csv")?;
    let image: HashMap<&str, usize> = table.iter().map(|row| &row[0]).zip(0..).collect();
    let values = table
        .iter()
        .flat_map(|row| row.iter().skip(1).map(str::parse));
    let values: Vec<f32> = values.collect::<Result<_, _>>()?;
    let features = Array2::from_shape_vec((table.len(), values.len() / table.len()), values)?;

    let mut labels = Labels {
        attributes: attribute.len(),
        images: table.len(),
        ..Labels::default()
    };
    let mut tallies = BTreeMap::new();
    for row in rows("votes.csv")? {
        let (a, b) = (image[&row[0]], image[&row[1]]);
        tallies
            .entry((a.min(b), a.max(b)))
            .or_insert_with(|| vec![0; attribute.len()])[attribute[&row[3]]] += 1;
    }
    labels
        .pairs
        .extend(
            tallies
                .into_iter()
                .map(|((left, right), votes)| VotedPair { left, right, votes }),
        );
    labels
        .comparisons
        .extend(rows("comparisons.csv")?.iter().map(|row| Comparison {
            left: image[&row[0]],
            right: image[&row[1]],
            attribute: attribute[&row[3]],
            order: Order::from_counts((&row[4] == "left").into(), 0, (&row[4] == "right").into()),
        }));
    Ok((labels, Inputs::from_features(vec![features])))
}
