use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::synthetic::World;
use crate::{ModelKind, Order, Progress, Route};

fn report(world: &World, route: Route, model: ModelKind) -> Report {
    let (labels, progress) = (&world.labels, Progress::default());
    let names: Vec<String> = (0..labels.attributes).map(|m| format!("a{m}")).collect();
    let recipe = Recipe::new(labels.attributes, route, model);
    let evaluation = evaluate(
        labels,
        &names,
        &world.inputs,
        &recipe,
        None,
        progress.meter(),
    )
    .unwrap();
    assert!(
        (progress.fraction() - 1.0).abs() < 1e-6,
        "progress ended at {}",
        progress.fraction()
    );
    evaluation.report
}

fn at_one(report: &Report, method: Method) -> f64 {
    report.methods[&method].at(1).unwrap().value
}

#[test]
fn the_models_beat_the_baselines_and_the_figures_agree_with_each_other() {
    let report = report(&World::new(6, 1), Route::Svm, ModelKind::Auto);
    assert_eq!(
        (report.folds, report.tested_pairs, report.discarded_pairs),
        (4, 280, 0)
    );
    assert!(report.ranker_accuracy.unwrap() > 0.95);
    assert!(at_one(&report, Method::Paper) > at_one(&report, Method::Widest) + 0.1);
    assert!(at_one(&report, Method::Auto) > at_one(&report, report.strongest_baseline));
    assert!(report.calibration[&Method::Auto].expected_error < 0.08);
    // The first attribute dominates every category, so that baseline always names it.
    assert!((at_one(&report, Method::Dominance) - report.attributes[0].wins / 280.0).abs() < 1e-9);

    let right: f64 = (0..6).map(|m| report.confusion[m][m]).sum();
    assert!((right / 280.0 - at_one(&report, Method::Auto)).abs() < 1e-9);
    let last = report.learning_curve.points.last().unwrap();
    assert_eq!(
        (last.pairs, last.accuracy.value),
        (210, at_one(&report, Method::Auto))
    );
    for result in report.methods.values() {
        assert!(result.accuracy.unwrap().is_sorted());
    }
    assert_eq!(
        serde_json::from_value::<Report>(serde_json::to_value(&report).unwrap()).unwrap(),
        report
    );
}

#[test]
fn ranknet_orders_held_out_pairs() {
    let report = report(&World::new(4, 2), Route::Ranknet, ModelKind::Paper);
    assert!(
        report.ranker_accuracy.unwrap() > 0.93,
        "{:?}",
        report.ranker_accuracy
    );
    assert!(!report.methods.contains_key(&Method::Auto));
}

#[test]
fn three_and_forty_attributes_are_learned() {
    for attributes in [3, 40] {
        let mut world = World::new(attributes, 3);
        world.labels.presence.clear();
        let report = report(&world, Route::Svm, ModelKind::Auto);
        assert!(at_one(&report, Method::Auto) > at_one(&report, Method::MostCommon) + 0.1);
        assert_eq!(report.confusion.len(), attributes);
        assert!(
            report.methods[&Method::Dominance]
                .skipped
                .as_ref()
                .unwrap()
                .contains("presence")
        );
    }
}

#[test]
fn with_shuffled_labels_no_method_beats_the_most_common_attribute() {
    let mut world = World::new(6, 4);
    let mut votes: Vec<_> = world
        .labels
        .pairs
        .iter()
        .map(|pair| pair.votes.clone())
        .collect();
    votes.shuffle(&mut ChaCha8Rng::seed_from_u64(4));
    world
        .labels
        .pairs
        .iter_mut()
        .zip(votes)
        .for_each(|(pair, votes)| pair.votes = votes);
    let report = report(&world, Route::Svm, ModelKind::Auto);
    let noise_ceiling = report.methods[&Method::MostCommon].at(1).unwrap().high;
    for &method in report.methods.keys() {
        assert!(
            at_one(&report, method) < noise_ceiling,
            "{method:?} learned from noise"
        );
    }
}

/// Sharper than shuffling: the smallest leak would change a bit.
#[test]
fn nothing_about_a_held_out_fold_reaches_its_model() {
    let recipe = Recipe {
        pca: Some(8),
        ..Recipe::new(4, Route::Svm, ModelKind::Auto)
    };
    let first_fold = |world: &World| {
        let progress = Progress::default();
        let validation = CrossValidation::run(
            &world.labels,
            &world.inputs,
            &recipe,
            None,
            progress.meter(),
        )
        .unwrap();
        let (fold, last) = (&validation.folds[0], world.labels.images - 1);
        let strengths: Vec<_> = validation
            .methods()
            .map(|m| fold.strengths(m, last, last - 1).unwrap())
            .collect();
        (fold.model(), strengths)
    };
    let mut world = World::new(4, 5);
    let before = first_fold(&world);

    let held_out = |image: usize| world.labels.folds[image] == 0;
    world
        .labels
        .pairs
        .iter_mut()
        .filter(|pair| held_out(pair.left))
        .for_each(|pair| pair.votes.reverse());
    world
        .labels
        .comparisons
        .iter_mut()
        .filter(|pair| held_out(pair.left))
        .for_each(|pair| pair.order = Order::Left);
    world
        .labels
        .presence
        .iter_mut()
        .filter(|answer| held_out(answer.image))
        .for_each(|answer| answer.present ^= true);
    for image in (0..world.labels.images).filter(|&image| held_out(image)) {
        world.inputs.features[0].row_mut(image).fill(9.0);
        world.labels.categories[image] = None;
    }
    assert_eq!(first_fold(&world), before);
}

#[test]
fn pairs_that_cross_every_split_are_counted_as_discarded() {
    let mut world = World::new(3, 6);
    let images = world.labels.images;
    for (index, pair) in world.labels.pairs.iter_mut().enumerate() {
        pair.right = (pair.left + 1 + index * 37 % (images - 1)) % images;
    }
    world.labels.groups = (0..images).map(|image| Some(image / 4)).collect();
    world.labels.comparisons.clear();
    let report = report(&world, Route::Imported, ModelKind::Paper);
    assert!(report.repeats > 1 && report.discarded_pairs > 0);
    assert_eq!(report.tested_pairs + report.discarded_pairs, 280);
    assert!(
        (report.confusion.concat().iter().sum::<f64>() - report.tested_pairs as f64).abs() < 1e-9
    );
    assert!(report.ranker_accuracy.is_none() && report.ranker_accuracy_reason.is_some());
}
