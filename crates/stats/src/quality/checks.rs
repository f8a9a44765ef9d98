//! Attention checks, gold tasks and repeats.

use super::{CheckKind, Checked, Evidence, Flag, Signal};

/// Until others have been checked, workers are taken to pass halfway between chance and always,
/// with the weight of this many checks.
const PRIOR_CHECKS: f64 = 10.0;

pub(super) fn flags(crowd: &[Vec<Checked>]) -> Vec<Vec<Flag>> {
    let everyone = |kind| Score::of(crowd.iter().flatten(), kind);
    let (gold, repeats) = (everyone(CheckKind::Gold), everyone(CheckKind::Repeat));
    let of_worker = |checks: &Vec<Checked>| {
        let own = |kind| Score::of(checks, kind);
        let found = [
            attention(own(CheckKind::Attention)),
            like_chance(own(CheckKind::Gold), gold, Signal::Gold),
            like_chance(own(CheckKind::Repeat), repeats, Signal::Repeats),
        ];
        found.into_iter().flatten().collect()
    };
    crowd.iter().map(of_worker).collect()
}

#[derive(Clone, Copy, Default)]
struct Score {
    taken: f64,
    passed: f64,
    passed_by_chance: f64,
}

impl Score {
    fn of<'a>(checks: impl IntoIterator<Item = &'a Checked>, kind: CheckKind) -> Self {
        let mut score = Self::default();
        for check in checks.into_iter().filter(|check| check.kind == kind) {
            score.taken += 1.0;
            score.passed += f64::from(check.passed);
            score.passed_by_chance += check.chance;
        }
        score
    }
}

/// Anyone can slip once, and more often in a long session.
fn attention(own: Score) -> Option<Flag> {
    let (failed, taken) = (own.taken - own.passed, own.taken);
    (failed >= 2.0 && 2.0 * failed >= taken).then(|| Flag {
        signal: Signal::Attention,
        evidence: format!(
            "Failed {failed} of {taken} attention checks, each of which said what to choose."
        ),
    })
}

/// Gold tasks and repeats can be hard, so the other workers set the standard.
fn like_chance(own: Score, everyone: Score, signal: Signal) -> Option<Flag> {
    let Score { taken, passed, .. } = own;
    let chance = own.passed_by_chance / taken.max(1.0);
    let usual = (everyone.passed - passed + PRIOR_CHECKS * (1.0 + chance) / 2.0)
        / (everyone.taken - taken + PRIOR_CHECKS);
    if chance <= 0.0 || usual <= chance {
        return None;
    }
    let (pass, fail) = ((usual / chance).ln(), ((1.0 - usual) / (1.0 - chance)).ln());
    let mut evidence = Evidence {
        for_working: passed * pass + (taken - passed) * fail,
        ..Evidence::default()
    };
    for _ in 0..taken as usize {
        evidence.expect([(chance, pass), (1.0 - chance, fail)].into_iter());
    }
    let did = match signal {
        Signal::Gold => format!("Gave an accepted answer on {passed} of {taken} gold tasks"),
        _ => format!("Gave the same answer again on {passed} of {taken} repeated tasks"),
    };
    evidence.shows_random().then(|| Flag {
        signal,
        evidence: format!(
            "{did}, where a typical worker would on {:.1} and random clicking on {:.1}.",
            usual * taken,
            chance * taken
        ),
    })
}
