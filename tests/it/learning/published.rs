//! Figures that others have computed on the same data.

use formats::arrays::mat;
use formats::arrays::mat::Variable;
use learning::numerics::Gram;
use learning::numerics::solver::{Constraint, Problem, solve};
use ndarray::{Array2, Axis};

use super::at_one;
use crate::support::{Project, shared_data};

#[test]
#[ignore = "needs the test data"]
fn ranksvm_reaches_the_published_accuracy_on_pubfig() {
    let bytes = std::fs::read(shared_data("pubfig/pubfig_data.mat")).unwrap();
    let file = mat::read(&bytes, bytes.len() as u64).unwrap();
    let matrix = |name: &str| match file.iter().find(|variable| variable.0 == name) {
        Some((_, Variable::Numbers(m))) => {
            Array2::from_shape_vec((m.rows, m.columns), m.values.clone()).unwrap()
        }
        _ => panic!("no matrix {name}"),
    };
    let [features, classes, ordering, used] = [
        "feat",
        "class_labels",
        "relative_ordering",
        "used_for_training",
    ]
    .map(matrix);
    let (training, test): (Vec<usize>, Vec<usize>) =
        (0..features.nrows()).partition(|&image| used[[image, 0]] == 1.0);
    let pairs = |count: usize| (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));

    let gram = Gram::new(features.select(Axis(0), &training));
    let mut accuracies = Vec::new();
    for levels in ordering.rows() {
        let level = |image: usize| levels[classes[[image, 0]] as usize - 1];
        let constraint = |(a, b): (usize, usize)| {
            let gap = level(training[a]) - level(training[b]);
            let (more, less) = if gap > 0.0 { (a, b) } else { (b, a) };
            Constraint {
                more,
                less,
                similar: gap == 0.0,
                weight: 1.0,
            }
        };
        let mut problem = Problem::new(&gram, pairs(training.len()).map(constraint).collect(), 0.1);
        solve(&gram, [&mut problem]);
        let scores = features.dot(&gram.weights(&problem.coefficients));

        let ordered = pairs(test.len())
            .map(|(a, b)| (test[a], test[b]))
            .filter(|&(a, b)| level(a) != level(b));
        let right: Vec<bool> = ordered
            .map(|(a, b)| (scores[a] > scores[b]) == (level(a) > level(b)))
            .collect();
        accuracies.push(right.iter().filter(|&&right| right).count() as f64 / right.len() as f64);
    }
    let accuracy = accuracies.iter().sum::<f64>() / accuracies.len() as f64;
    println!("PubFig: {:.2}% of ordered pairs", 100.0 * accuracy);
    assert!((accuracy - 0.8146).abs() < 0.001, "{accuracy}");
}

/// The expected values are from SciPy and scikit-learn. The shoes' labels are model-labelled.
#[test]
#[ignore = "needs the test data"]
fn the_papers_model_and_baselines_match_scikit_learn_on_the_shoes() {
    let (project, shoes) = (Project::new(), shared_data("shoes"));
    let features = std::fs::read_to_string(shoes.join("features.csv")).unwrap();
    for name in features
        .lines()
        .skip(1)
        .filter_map(|row| row.split(',').next())
    {
        project.write(
            &format!("images/{name}"),
            std::fs::read(shoes.join("images").join(name)).unwrap(),
        );
    }
    let shoes = shoes.display();
    project.run(&format!(
        "study create s --images images --attributes '{shoes}/attributes.txt'"
    ));
    for kind in [
        "votes",
        "comparisons",
        "features",
        "presence",
        "categories",
        "dominance",
    ] {
        project.run(&format!("import s {kind} '{shoes}/{kind}.csv'"));
    }

    let report =
        project.json("evaluate s --features imported --model paper --ranker-c 1 --svm-c 0.2");
    assert_eq!(
        [
            &report["folds"],
            &report["tested_pairs"],
            &report["discarded_pairs"]
        ],
        [5, 1000, 0]
    );
    assert!((report["ranker_accuracy"].as_f64().unwrap() - 0.891).abs() < 0.002);
    let expected = [
        ("paper", 0.626),
        ("widest", 0.37),
        ("widest-tfidf", 0.50),
        ("single-image", 0.41),
        ("dominance", 0.31),
        ("most-common", 0.29),
    ];
    for (method, accuracy) in expected {
        assert!(
            (at_one(&report, method) - accuracy).abs() < 0.02,
            "{method}: {}",
            at_one(&report, method)
        );
    }
}

/// The labels are model-labelled, and the searching users simulated.
#[test]
#[ignore = "needs the test data"]
fn prominence_shortens_a_search_and_describes_best_on_the_shoes() {
    let (project, shoes) = (Project::new(), shared_data("shoes"));
    let shoes = shoes.display();
    project.run(&format!(
        "study create s --images '{shoes}/images' --attributes '{shoes}/attributes.txt'"
    ));
    for kind in [
        "votes",
        "comparisons",
        "presence",
        "categories",
        "dominance",
    ] {
        project.run(&format!("import s {kind} '{shoes}/{kind}.csv'"));
    }
    project.run("train s --features gist --model paper");
    let search = project.json("experiment search s --rounds 2");
    assert_eq!([&search["images"], &search["targets"]], [2_400, 200]);
    let rounds = search["paper_user"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|round| round["round"] != 0);
    let cuts = Vec::from_iter(rounds.map(|round| round["cut"]["value"].as_f64().unwrap()));
    assert!(
        cuts.len() == 2 && cuts.iter().all(|cut| *cut >= 0.55),
        "{cuts:?}"
    );

    let overlap = project.json("experiment overlap s --features gist --model paper");
    for lead in &overlap["leads"].as_array().unwrap()[..3] {
        assert!(lead["low"].as_f64().unwrap() > 0.0, "{lead}");
    }
}
