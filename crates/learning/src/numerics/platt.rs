//! Platt scaling as Lin, Lin and Weng (2007) give it, with weighted examples.

use super::softplus;

/// A held-out decision value with its true class.
#[derive(Debug, Clone, Copy)]
pub struct Decision {
    pub value: f64,
    pub positive: bool,
    pub weight: f64,
}

/// `P = 1 / (1 + exp(a·f + b))`
#[derive(Debug, Clone, Copy)]
pub struct Sigmoid {
    pub a: f64,
    pub b: f64,
    /// The cross-entropy that the fit reached.
    pub loss: f64,
}

pub fn fit(decisions: &[Decision]) -> Sigmoid {
    let weight_of = |class| {
        decisions
            .iter()
            .filter(|d| d.positive == class)
            .map(|d| d.weight)
            .sum()
    };
    let (positives, negatives): (f64, f64) = (weight_of(true), weight_of(false));
    let target = |decision: &Decision| {
        if decision.positive {
            (positives + 1.0) / (positives + 2.0)
        } else {
            1.0 / (negatives + 2.0)
        }
    };
    let at = |a: f64, b: f64| {
        let loss = |d: &Decision| {
            let z = a * d.value + b;
            d.weight * (softplus(z) - (1.0 - target(d)) * z)
        };
        Sigmoid {
            a,
            b,
            loss: decisions.iter().map(loss).sum(),
        }
    };
    let base_rate = at(0.0, ((negatives + 1.0) / (positives + 1.0)).ln());
    if positives == 0.0 || negatives == 0.0 {
        return base_rate;
    }

    let mut best = base_rate;
    for _ in 0..100 {
        let (mut aa, mut ab, mut bb, mut slope_a, mut slope_b) = (1e-12, 0.0, 1e-12, 0.0, 0.0);
        for d in decisions {
            let p = super::sigmoid(-(best.a * d.value + best.b));
            let (bend, slope) = (d.weight * p * (1.0 - p), d.weight * (target(d) - p));
            aa += bend * d.value * d.value;
            ab += bend * d.value;
            bb += bend;
            slope_a += slope * d.value;
            slope_b += slope;
        }
        if slope_a.abs().max(slope_b.abs()) < 1e-5 {
            break;
        }
        let determinant = aa * bb - ab * ab;
        let step_a = (ab * slope_b - bb * slope_a) / determinant;
        let step_b = (ab * slope_a - aa * slope_b) / determinant;
        let descent = slope_a * step_a + slope_b * step_b;
        let improved = (0..34)
            .map(|halvings| 0.5f64.powi(halvings))
            .find_map(|length| {
                let next = at(best.a + length * step_a, best.b + length * step_b);
                (next.loss < best.loss + 1e-4 * length * descent).then_some(next)
            });
        let Some(next) = improved else { break };
        best = next;
    }
    // With a handful of positives, held-out values can run backwards. That is noise, not a signal.
    if best.a < 0.0 { best } else { base_rate }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decisions(positive: impl Fn(f64, usize) -> bool) -> Vec<Decision> {
        let value = |i: usize| 2.0 * (i as f64).sin();
        (0..40)
            .map(|i| Decision {
                value: value(i),
                positive: positive(value(i), i),
                weight: 1.0,
            })
            .collect()
    }

    #[test]
    fn matches_scikit_learn() {
        let sigmoid = fit(&decisions(|value, i| value + (3.0 * i as f64).cos() > 0.5));
        assert!((sigmoid.a + 1.95447).abs() < 1e-4 && (sigmoid.b - 0.17062).abs() < 1e-4);
    }

    #[test]
    fn a_class_without_examples_gets_the_smoothed_base_rate() {
        let sigmoid = fit(&decisions(|_, _| false));
        assert_eq!((sigmoid.a, sigmoid.b), (0.0, 41f64.ln()));
    }
}
