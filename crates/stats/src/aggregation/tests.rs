//! The contract that every method keeps.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use super::*;
use crate::Vote;

/// Workers 0 to 3 are right nine times in ten, and 4 to 8 guess. Task `t`'s truth is `t % 4`.
fn mixed_crowd() -> Vec<Vote> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let cast = |(task, worker)| {
        let knows = worker < 4 && rng.random_bool(0.8);
        Vote {
            task,
            worker,
            option: if knows {
                task % 4
            } else {
                rng.random_range(0..4)
            },
        }
    };
    (0..300)
        .flat_map(|task| (0..9).map(move |worker| (task, worker)))
        .map(cast)
        .collect()
}

fn accuracy(found: &Aggregate) -> f64 {
    (0..300)
        .filter(|&task| found.winners(task) == [task % 4])
        .count() as f64
        / 300.0
}

#[test]
fn every_method_keeps_the_contract() {
    let votes = mixed_crowd();
    let renamed = |v: &Vote| Vote {
        task: 299 - v.task,
        worker: 8 - v.worker,
        option: 3 - v.option,
    };
    let renamed = Votes::new(votes.iter().map(renamed).collect(), 4);
    let votes = Votes::new(votes, 4);
    for method in Method::VARIANTS {
        let (found, mirrored) = (method.fit(&votes), method.fit(&renamed));
        for (task, row) in found.posteriors.rows().into_iter().enumerate() {
            assert!(
                (row.sum() - 1.0).abs() < 1e-9 && row.iter().all(|&p| p >= 0.0),
                "{method:?}"
            );
            let same = |o: usize| (row[o] - mirrored.posteriors[[299 - task, 3 - o]]).abs() < 1e-6;
            assert!(
                (0..4).all(same),
                "{method:?} depends on how things are numbered"
            );
        }
        let (skilled, guessing) = found.skills.split_at(4);
        assert!(
            skilled.iter().all(|s| guessing.iter().all(|g| s > g)),
            "{method:?}"
        );
    }
}

#[test]
fn worker_models_beat_the_majority_when_most_workers_guess() {
    let votes = Votes::new(mixed_crowd(), 4);
    let majority = accuracy(&Method::Majority.fit(&votes));
    for method in Method::VARIANTS.iter().filter(|&&m| m != Method::Majority) {
        let found = accuracy(&method.fit(&votes));
        assert!(
            found > majority + 0.02,
            "{method:?}: {found} against {majority}"
        );
    }
}

#[test]
fn every_method_copes_with_very_few_votes() {
    for method in Method::VARIANTS {
        let fit = |rows: &[(u8, u8, usize)], options| {
            method.fit(&Votes::from_rows(rows.to_vec(), options).0)
        };
        assert!(fit(&[], 3).posteriors.is_empty());
        assert_eq!(fit(&[(0, 0, 0)], 1).confidence(0), 1.0);
        assert_eq!(
            fit(&[(0, 0, 0), (0, 1, 1)], 2).winners(0),
            [0, 1],
            "{method:?}"
        );
        // One rare label must survive among many common ones.
        let unanimous: Vec<_> = (0..36)
            .map(|n| (n / 3, n % 3, usize::from(n < 3)))
            .collect();
        let found = fit(&unanimous, 3);
        assert_eq!(
            (found.winners(0), found.winners(1)),
            (vec![1], vec![0]),
            "{method:?}"
        );
        let alone: Vec<_> = (0..30)
            .map(|n| (n, n % 4, usize::from(n % 5 == 0)))
            .collect();
        let found = fit(&alone, 2);
        assert_eq!(
            (found.winners(0), found.winners(1)),
            (vec![1], vec![0]),
            "{method:?}"
        );
    }
}
