use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::*;

fn question(options: usize) -> [Question; 1] {
    [Question {
        name: "prominence",
        labels: (0..options).map(|o| format!("word {o}")).collect(),
        typed: false,
        fastest_ms: 600,
    }]
}

fn answers(count: usize, mut option: impl FnMut(usize) -> usize) -> WorkerAnswers {
    let answer = |task| Answered {
        question: 0,
        task: task as u32,
        option: option(task),
        position: None,
        elapsed_ms: Some(2000),
    };
    WorkerAnswers {
        answers: (0..count).map(answer).collect(),
        checks: Vec::new(),
    }
}

fn checks(kind: CheckKind, passed: usize, taken: usize) -> WorkerAnswers {
    let checks = (0..taken)
        .map(|at| Checked {
            kind,
            passed: at < passed,
            chance: 0.1,
        })
        .collect();
    WorkerAnswers {
        answers: Vec::new(),
        checks,
    }
}

/// The flags of `worker` among six copies of `others`, who must get none.
#[track_caller]
fn flags_of(worker: WorkerAnswers, others: &WorkerAnswers, options: usize) -> Vec<Flag> {
    let mut crowd = vec![others.clone(); 6];
    crowd.push(worker);
    let mut found = flags(&crowd, &question(options));
    assert!(found[..6].iter().all(Vec::is_empty), "{found:?}");
    found.remove(6)
}

fn signals(flags: Vec<Flag>) -> Vec<Signal> {
    flags.iter().map(|flag| flag.signal).collect()
}

#[test]
fn one_failed_attention_check_is_a_slip_and_two_are_a_flag() {
    let of = |passed, taken| {
        flags_of(
            checks(CheckKind::Attention, passed, taken),
            &WorkerAnswers::default(),
            10,
        )
    };
    assert!(of(0, 1).is_empty() && of(18, 20).is_empty());
    assert_eq!(
        of(1, 3)[0].evidence,
        "Failed 2 of 3 attention checks, each of which said what to choose."
    );
}

#[test]
fn gold_and_repeats_are_judged_by_how_the_others_fare() {
    for (kind, signal) in [
        (CheckKind::Gold, Signal::Gold),
        (CheckKind::Repeat, Signal::Repeats),
    ] {
        let of = |own, others| {
            signals(flags_of(
                checks(kind, own, 10),
                &checks(kind, others, 10),
                10,
            ))
        };
        assert_eq!(of(1, 8), [signal]);
        assert_eq!(of(1, 2), [], "hard checks are not the worker's fault");
        assert_eq!(of(4, 10), [], "well above chance");
    }
}

#[test]
fn only_mostly_impossible_speed_is_flagged() {
    let others = answers(20, |task| task % 10);
    let with_fast = |fast: usize| {
        let mut worker = others.clone();
        worker.answers[..fast]
            .iter_mut()
            .for_each(|answer| answer.elapsed_ms = Some(200));
        signals(flags_of(worker, &others, 10))
    };
    assert_eq!((with_fast(8), with_fast(15)), (vec![], vec![Signal::Speed]));
}

#[test]
fn a_constant_word_is_flagged_unless_the_tasks_call_for_it() {
    let found = flags_of(answers(30, |_| 3), &answers(30, |task| task % 10), 10);
    assert!(
        found[0]
            .evidence
            .starts_with("Answered “word 3” on 30 of 30 prominence tasks"),
        "{found:?}"
    );
    assert_eq!(
        flags_of(
            answers(30, |_| 0),
            &answers(30, |task| usize::from(task == 0)),
            2
        ),
        []
    );
}

#[test]
fn a_constant_side_is_flagged_though_the_answers_vary() {
    let others = answers(20, |task| task % 2 * 2);
    let mut worker = others.clone();
    worker
        .answers
        .iter_mut()
        .for_each(|answer| answer.position = Some(0));
    assert_eq!(
        signals(flags_of(worker, &others, 3)),
        [Signal::SamePosition]
    );
}

#[test]
fn a_dissenter_who_beats_chance_is_no_random_clicker() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let others = answers(200, |task| task % 2);
    let dissenter = answers(200, |task| (task + usize::from(task % 10 < 3)) % 2);
    assert_eq!(flags_of(dissenter, &others, 2), []);
    let clicker = answers(200, |_| rng.random_range(0..2));
    assert_eq!(
        signals(flags_of(clicker, &others, 2)),
        [Signal::RandomClicking]
    );
}
