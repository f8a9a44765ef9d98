//! The exact consensus of judges who draw their answers at random.
//!
//! The chance that `m` draws give counts that meet a condition on each option is `m!` times the
//! coefficient of `x^m` in the product, over options, of `Σ (p x)^c / c!` over the allowed counts.

use super::Consensus;

/// Larger tasks count as this size: the cost is cubic in it, and `m!` must fit a float.
const LARGEST_TASK: usize = 100;

/// `sizes[m]` tasks each get `m` independent draws with the given `probabilities`.
pub(super) fn consensus(probabilities: &[f64], sizes: &[usize], highest_n: usize) -> Consensus {
    let tasks: usize = sizes.iter().sum();
    let largest = (sizes.len() - 1).min(LARGEST_TASK);
    let mut weights = vec![0.0; largest + 1];
    for (size, &count) in sizes.iter().enumerate() {
        weights[size.min(largest)] += count as f64 / tasks.max(1) as f64;
    }
    let expect = |coefficients: &[f64]| {
        let mut factorial = 1.0;
        let term = |m: usize| {
            factorial *= m as f64;
            weights[m] * factorial * coefficients[m]
        };
        (1..=largest).map(term).sum::<f64>()
    };

    // `below[t]`: no option reaches `t` votes. `alone`: one option leads by itself.
    let mut below = vec![0.0; largest + 1];
    let mut alone = 0.0;
    for (top, below) in below.iter_mut().enumerate().skip(1) {
        let (none_reach, one_reaches) = series(probabilities, top, largest);
        *below = expect(&none_reach);
        alone += expect(&one_reaches);
    }
    let unchosen = |size: usize| {
        probabilities
            .iter()
            .map(move |p| (1.0 - p).powf(size as f64))
    };
    let distinct = sizes
        .iter()
        .enumerate()
        .filter(|&(_, &count)| count > 0)
        .map(|(size, &count)| {
            unchosen(size).map(|missed| 1.0 - missed).sum::<f64>() * count as f64 / tasks as f64
        });
    let defined = |share: f64| (tasks > 0).then_some(share.max(0.0));
    let at_least = |n: usize| (n, defined(below.get(n).map_or(0.0, |below| 1.0 - below)));
    Consensus {
        at_least: (2..=highest_n).map(at_least).collect(),
        mean_distinct: defined(distinct.sum()),
        tied_share: defined(1.0 - alone),
        reason: None,
    }
}

/// The series for "every count is below `top`", and for "one is `top` and the rest are below".
fn series(probabilities: &[f64], top: usize, degree: usize) -> (Vec<f64>, Vec<f64>) {
    let (mut none, mut one) = (vec![0.0; degree + 1], vec![0.0; degree + 1]);
    none[0] = 1.0;
    for p in probabilities {
        // Going down lets each coefficient be replaced in place.
        for m in (1..=degree).rev() {
            let mut term = 1.0;
            for count in 1..=top.min(m) {
                term *= p / count as f64;
                if count < top {
                    one[m] += term * one[m - count];
                    none[m] += term * none[m - count];
                } else {
                    one[m] += term * none[m - count];
                }
            }
        }
    }
    (none, one)
}
