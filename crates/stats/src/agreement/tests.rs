use super::*;

fn from_counts<const K: usize>(tasks: &[[usize; K]]) -> Votes {
    let mut rows = Vec::new();
    for (task, counts) in tasks.iter().enumerate() {
        let choices = (0..K).flat_map(|option| std::iter::repeat_n(option, counts[option]));
        rows.extend(
            choices
                .enumerate()
                .map(|(worker, option)| (task, worker, option)),
        );
    }
    Votes::from_rows(rows, K).0
}

#[track_caller]
fn assert_close(found: Option<f64>, expected: f64) {
    assert!(
        (found.unwrap() - expected).abs() < 1e-12,
        "{found:?} is not {expected}"
    );
}

const UNEVEN: [[usize; 3]; 8] = [
    [5, 0, 0],
    [3, 1, 1],
    [0, 2, 3],
    [2, 2, 1],
    [0, 0, 5],
    [1, 2, 0],
    [4, 0, 3],
    [0, 1, 0],
];

/// The expected values are from statsmodels and the krippendorff package.
#[test]
fn coefficients_equal_the_reference_libraries() {
    let nominal = agreement(&from_counts(&UNEVEN), 5, Scale::Nominal);
    assert_close(nominal.fleiss_kappa.value, 0.34375);
    assert_close(nominal.krippendorff_alpha.value, 0.28260869565217395);
    assert_eq!(
        (nominal.fleiss_kappa.tasks, nominal.krippendorff_alpha.tasks),
        (5, 7)
    );
    let ordinal = agreement(&from_counts(&UNEVEN), 5, Scale::Ordinal);
    assert_close(ordinal.krippendorff_alpha.value, 0.36632653061224507);
}

#[test]
fn shares_count_every_task_and_split_tied_wins() {
    let found = agreement(&from_counts(&UNEVEN), 5, Scale::Nominal);
    assert_eq!((found.pairs, found.votes, found.workers), (8, 36, 7));
    assert_close(found.observed.at_least[&3], 5.0 / 8.0);
    assert_close(found.observed.mean_distinct, 15.0 / 8.0);
    assert_close(found.observed.tied_share, 1.0 / 8.0);
    assert_close(found.options[0].vote_share, 15.0 / 36.0);
    assert_close(found.options[0].win_share, 3.5 / 8.0);
}

#[test]
fn neither_task_order_nor_orientation_changes_a_figure() {
    let mut turned = UNEVEN;
    turned.reverse();
    let of =
        |tasks: &[[usize; 3]], scale| agreement(&from_counts(tasks), 5, scale).krippendorff_alpha;
    assert_eq!(of(&turned, Scale::Nominal), of(&UNEVEN, Scale::Nominal));
    turned[..4].iter_mut().for_each(|counts| counts.reverse());
    let (turned, stored) = (of(&turned, Scale::Ordinal), of(&UNEVEN, Scale::Ordinal));
    assert_close(turned.value, stored.value.unwrap());
    assert_close(turned.low, stored.low.unwrap());
}

#[test]
fn chance_equals_a_count_of_every_possible_outcome() {
    let outcome =
        |code: usize| (0..5).map(move |judge| (code, judge, code / 4_usize.pow(judge) % 4));
    let every_outcome = Votes::from_rows((0..4_usize.pow(5)).flat_map(outcome), 4).0;
    let found = agreement(&every_outcome, 5, Scale::Nominal);
    for chance in [&found.chance.uniform, &found.chance.by_shares] {
        for n in 2..=5 {
            assert_close(chance.at_least[&n], found.observed.at_least[&n].unwrap());
        }
        assert_close(chance.mean_distinct, found.observed.mean_distinct.unwrap());
        assert_close(chance.tied_share, found.observed.tied_share.unwrap());
    }
    assert_close(found.fleiss_kappa.value, 0.0);
}

#[test]
fn kappa_falls_back_to_the_most_common_number_of_votes() {
    let found = agreement(&from_counts(&UNEVEN), 9, Scale::Nominal);
    assert_eq!(found.kappa_judges, 5);
    assert_close(found.fleiss_kappa.value, 0.34375);
}

#[test]
fn undefined_figures_are_absent_with_a_reason() {
    let empty = agreement(&from_counts::<3>(&[]), 7, Scale::Nominal);
    assert!(empty.observed.mean_distinct.is_none() && empty.observed.reason.is_some());
    assert!(empty.chance.uniform.at_least[&3].is_none());
    for (tasks, why) in [([[1, 0]; 6], "two votes"), ([[3, 0]; 6], "same option")] {
        let found = agreement(&from_counts(&tasks), 3, Scale::Nominal);
        for coefficient in [found.fleiss_kappa, found.krippendorff_alpha] {
            assert_eq!((coefficient.value, coefficient.low), (None, None));
            assert!(coefficient.reason.unwrap().contains(why));
        }
    }
    let few = agreement(&from_counts(&UNEVEN[..2]), 5, Scale::Nominal).fleiss_kappa;
    assert!(few.value.is_some() && few.low.is_none() && few.reason.is_some());
}
