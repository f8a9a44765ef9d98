use stats::agreement::{Scale, agreement};
use stats::quality::{Answered, WorkerAnswers};
use stats::{Votes, quality, words};

use super::*;
use crate::shoes::{ATTRIBUTES, Shoe, catalogue};

/// Seven of `workers` vote on each of `pairs` pairs, and all get the same number of them.
fn collect(
    workers: &mut [Worker],
    looks: &[Appearance],
    pairs: usize,
    seed: u64,
) -> Vec<WorkerAnswers> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut work = vec![WorkerAnswers::default(); workers.len()];
    let mut queue: Vec<usize> = (0..workers.len()).collect();
    for task in 0..pairs {
        let turn = task % (workers.len() / 7);
        if turn == 0 {
            queue.shuffle(&mut rng);
        }
        let images = looks.sample(&mut rng, 2).collect();
        let shown = Shown {
            question: "prominence",
            prompt: "",
            images,
            options: ATTRIBUTES.into(),
        };
        for &at in &queue[7 * turn..][..7] {
            let Reply::Chose(option) = workers[at].answer(&shown) else {
                panic!("typed a vote")
            };
            let (task, elapsed_ms) = (task as u32, Some(workers[at].elapsed_ms()));
            work[at].answers.push(Answered {
                question: 0,
                task,
                option,
                position: Some(option),
                elapsed_ms,
            });
        }
    }
    work
}

fn true_looks() -> Vec<Appearance> {
    catalogue(200, 1).iter().map(Appearance::of_shoe).collect()
}

#[test]
fn honest_workers_are_about_as_noisy_as_the_papers() {
    let seen = catalogue(100, 1)
        .iter()
        .map(|shoe| Appearance::of_pixels(&shoe.draw(96)))
        .collect();
    for looks in [true_looks(), seen] {
        let work = collect(&mut recruit(70, Mix::default(), 1), &looks, 2000, 1);
        let rows = work
            .iter()
            .enumerate()
            .flat_map(|(w, c)| c.answers.iter().map(move |a| (a.task, w, a.option)));
        let found = agreement(&Votes::from_rows(rows, 10).0, 7, Scale::Nominal).observed;
        let (three_agree, distinct) = (found.at_least[&3].unwrap(), found.mean_distinct.unwrap());
        assert!(
            (three_agree - 0.77).abs() < 0.05 && (distinct - 3.8).abs() < 0.3,
            "{found:?}"
        );
    }
}

/// 20% of the workers are bad, each gives 100 answers, and there are no checks to help.
#[test]
fn flags_find_the_bad_and_spare_the_honest_with_and_without_speed() {
    let mix = Mix {
        random_clickers: 0.15,
        straight_liners: 0.05,
        drop_outs: 0.0,
    };
    let looks = true_looks();
    for fastest_ms in [600, 0] {
        let question = [quality::Question {
            name: "prominence",
            labels: ATTRIBUTES.map(String::from).into(),
            typed: false,
            fastest_ms,
        }];
        let (mut bad, mut honest) = (0, 0);
        for seed in 0..10 {
            let mut workers = recruit(140, mix, seed);
            let flags = quality::flags(&collect(&mut workers, &looks, 2000, seed), &question);
            for (worker, _) in workers
                .iter()
                .zip(flags)
                .filter(|(_, flags)| !flags.is_empty())
            {
                *(if worker.behaviour.tries() {
                    &mut honest
                } else {
                    &mut bad
                }) += 1;
            }
        }
        println!("speed floor {fastest_ms} ms: flagged {bad} of 280 bad, {honest} of 1120 honest");
        assert!(bad >= 266 && honest <= 11);
    }
}

/// The share of 200 honest workers who give `expected`.
fn share_choosing(
    expected: &str,
    question: &str,
    prompt: &str,
    shoes: &[&Shoe],
    options: &[&str],
) -> f64 {
    let looks: Vec<Appearance> = shoes.iter().map(|shoe| Appearance::of_shoe(shoe)).collect();
    let shown = Shown {
        question,
        prompt,
        images: looks.iter().collect(),
        options: options.into(),
    };
    let expected = Reply::Chose(
        options
            .iter()
            .position(|&option| option == expected)
            .unwrap(),
    );
    let replies = recruit(200, Mix::default(), 2)
        .into_iter()
        .map(|mut worker| worker.answer(&shown));
    replies.filter(|reply| *reply == expected).count() as f64 / 200.0
}

#[test]
fn every_kind_of_answer_follows_the_images() {
    let mut shoes = catalogue(100, 3);
    shoes.sort_by(|a, b| a.attributes()[7].total_cmp(&b.attributes()[7]));
    let (low, tall) = (&shoes[0], &shoes[99]);
    let (more, sides) = ("Which is more “tall”?", ["left", "about the same", "right"]);
    assert!(share_choosing("left", "comparison", more, &[tall, low], &sides) > 0.9);
    assert!(share_choosing("right", "comparison", more, &[low, tall], &sides) > 0.9);
    assert!(share_choosing("about the same", "comparison", more, &[low, low], &sides) > 0.5);
    assert!(share_choosing("no", "presence", "Is it “tall”?", &[low], &["yes", "no"]) > 0.9);
    let pops = ["shiny", "not tall", "tall", "not shiny"];
    assert!(share_choosing("tall", "dominance", "", &[tall, &shoes[98]], &pops) > 0.6);
    let texts = [
        "The left shoe is more comfortable than the right.",
        "The left shoe is taller than the right.",
    ];
    assert!(share_choosing(texts[1], "preference", "", &[tall, low], &texts) > 0.7);
    assert!(
        share_choosing(
            "shiny",
            "prominence",
            "Please choose “shiny”.",
            &[tall, low],
            &ATTRIBUTES
        ) > 0.9
    );

    let looks = [Appearance::of_shoe(tall), Appearance::of_shoe(low)];
    let shown = Shown {
        question: "discovery",
        prompt: "",
        images: looks.iter().collect(),
        options: vec![],
    };
    let typed = |mut worker: Worker| match worker.answer(&shown) {
        Reply::Typed(text) => text,
        Reply::Chose(_) => panic!("chose without options"),
    };
    let texts: Vec<String> = recruit(100, Mix::default(), 4)
        .into_iter()
        .map(typed)
        .collect();
    let found = words::candidates(
        &texts
            .iter()
            .map(String::as_str)
            .enumerate()
            .collect::<Vec<_>>(),
        "shoe",
    );
    assert!(
        found[0].word == "tall" && found[0].variants.len() > 1 && found.len() <= 10,
        "{found:?}"
    );
}

#[test]
fn a_crowd_has_the_asked_mix() {
    let crowd = recruit(
        40,
        Mix {
            random_clickers: 0.1,
            straight_liners: 0.05,
            drop_outs: 0.25,
        },
        5,
    );
    let count = |behaviour| {
        crowd
            .iter()
            .filter(|worker| worker.behaviour == behaviour)
            .count()
    };
    use Behaviour::*;
    assert_eq!(
        [Honest, RandomClicker, StraightLiner, DropOut].map(count),
        [24, 4, 2, 10]
    );
}
