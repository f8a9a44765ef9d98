//! The simulated crowd over HTTP, and the statistics of what it leaves behind.

use serde_json::Value;
use simulation::shoes::catalogue;

use crate::support::{Project, SHOE_ATTRIBUTES, Server};

/// The study "s" of drawn shoes, served, and the command that sends a crowd to it.
fn served_shoes(count: usize, flags: &str) -> (Project, Server, String) {
    let project = Project::new();
    project.write("attributes.txt", SHOE_ATTRIBUTES);
    project.write("consent.txt", "You may stop at any time.");
    project.write(
        "check.toml",
        "[[question]]\nprompt = 'Pick what?'\noptions = ['any', 'the first']\nanswer = 'the first'",
    );
    std::fs::create_dir(project.path("images")).unwrap();
    for (n, shoe) in catalogue(count, 1).iter().enumerate() {
        shoe.draw(96)
            .save(project.path(format!("images/{n}.png")))
            .unwrap();
    }
    project.run(&format!("study create s --images images {flags}"));
    let server = project.serve("--no-rate-limit");
    let simulate = format!("simulate {}/w/{}", server.url, project.link_key());
    (project, server, simulate)
}

const PLAIN: &str = "--attributes attributes.txt --folds 1";

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}

#[tokio::test]
async fn a_crowd_passes_the_way_in_and_answers_every_kind_of_question() {
    let (project, _server, simulate) = served_shoes(
        30,
        "--folds 1 --consent consent.txt --comprehension check.toml",
    );
    let simulate = format!("{simulate} --workers 8 --knows 'the first'");
    project.run("sample s --question discovery --count 40");
    assert_eq!(project.json(&simulate)["answers"], 120);
    assert_eq!(project.count("consents").await, 8);
    let words = project.json("words s");
    assert!(
        words.as_array().unwrap().len() <= 10 && words[0]["in_vocabulary"] == false,
        "{words}"
    );

    project.run("attribute add s --file attributes.txt");
    assert_eq!(project.json("words s")[0]["in_vocabulary"], true);
    project.run("practice add s 0.png 1.png --accept tall");
    project
        .rows::<i64>("UPDATE images SET category = (id % 10)::text RETURNING id")
        .await;
    let questions = [
        ("prominence", 7),
        ("comparison", 5),
        ("presence", 5),
        ("dominance", 6),
    ];
    for (question, _) in questions {
        project.run(&format!("sample s --question {question} --count 40"));
    }
    project.run(&simulate);
    for (question, judges) in questions {
        let found = project.json(&format!("agreement s --question {question}"));
        assert_eq!(
            (&found["pairs"], &found["votes"]),
            (&40.into(), &(40 * judges).into()),
            "{question}"
        );
        assert!(
            number(&found["krippendorff_alpha"]["value"]) > 0.0,
            "{found}"
        );
        assert_eq!(found["sources"], serde_json::json!(["simulated"]));
        let labels = project.json(&format!("aggregate --study s --question {question}"));
        assert_eq!(labels["labels"].as_object().unwrap().len(), 40);
    }
    assert_eq!(
        project.json("agreement s --question discovery")["votes"],
        120
    );
    assert_eq!(
        project.json("agreement s --question comparison")["alpha_scale"],
        "ordinal"
    );
    assert!(
        project
            .run("aggregate --study s --question dominance")
            .contains(",has:")
    );
    assert!(
        project
            .run("agreement s")
            .contains("These answers are simulated")
    );
}

#[test]
fn comparisons_and_votes_collected_over_http_train_a_model() {
    let (project, _server, simulate) =
        served_shoes(90, "--attributes attributes.txt --folds 3 --judges 3");
    project.run("sample s --question comparison --count 900 --judges 1");
    project.run("sample s --count 400");
    project.run(&simulate);
    project.run("train s --features gist --model paper");
    project.write("pairs.csv", "left,right\n0.png,1.png\n");
    assert_eq!(
        project.json("predict s pairs.csv")[0]["differences"]
            .as_array()
            .unwrap()
            .len(),
        10
    );
    let found = project.json("evaluate s --features gist --model paper");
    let at_one = |method: &str| number(&found["methods"][method]["accuracy"][0]);
    println!(
        "rankers {}, paper {}, prior {}",
        found["ranker_accuracy"],
        at_one("paper"),
        at_one("prior")
    );
    assert!(
        number(&found["ranker_accuracy"]) > 0.7 && at_one("paper") > at_one("prior") + 0.05,
        "{found}"
    );
}

#[test]
fn bad_workers_are_flagged_with_evidence_and_checks_stay_out_of_the_figures() {
    let (project, _server, simulate) =
        served_shoes(60, &format!("{PLAIN} --attention-checks 1 --repeats 2"));
    project.run("sample s --count 200");
    let crowd = project.json(&format!(
        "{simulate} --workers 14 --random-clickers 0.14 --straight-liners 0.07"
    ));
    assert!(number(&crowd["answers"]) > 1500.0);
    let before = project.json("agreement s");
    assert_eq!(before["votes"], 1400);

    let flagged = project.json("workers s --flagged");
    let is_honest = |report: &&Value| report["worker"].as_str().unwrap().ends_with("honest");
    let (honest, bad): (Vec<_>, Vec<_>) = flagged.as_array().unwrap().iter().partition(is_honest);
    // The server deals the tasks at random, so once in a long while an honest worker is unlucky.
    assert!(bad.len() == 3 && honest.len() <= 1, "{flagged}");
    for report in bad {
        let worker = report["worker"].as_str().unwrap();
        assert!(number(&report["repeats"]["taken"]) > 0.0, "{report}");
        project.run(&format!("worker exclude s {worker}"));
    }
    let listing = project.run("workers s --flagged");
    assert!(
        listing.contains("attention checks") && listing.contains("Answered “"),
        "{listing}"
    );
    let alpha = |found: &Value| number(&found["krippendorff_alpha"]["value"]);
    assert!(alpha(&project.json("agreement s")) > alpha(&before));
}

#[test]
fn drop_outs_leases_come_back_to_the_others() {
    let (project, _server, simulate) = served_shoes(20, &format!("{PLAIN} --lease 2s"));
    project.run("sample s --count 40");
    let outcome = project.json(&format!(
        "{simulate} --workers 12 --drop-outs 0.25 --wait 60s"
    ));
    assert_eq!(
        outcome["crowd"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|w| w["status"] == "left")
            .count(),
        3
    );
    assert_eq!(project.json("agreement s")["votes"], 280);
}

#[tokio::test]
async fn under_early_stopping_the_figures_use_only_the_complete_share() {
    let flags = format!("{PLAIN} --early-stopping lead-of-two --full-share 0.3 --batch 100");
    let (project, _server, simulate) = served_shoes(30, &flags);
    project.run("sample s --count 60");
    // One at a time, or all seven places would be leased before any task could stop.
    for seed in 0..7 {
        project.run(&format!("{simulate} --workers 1 --seed {seed}"));
    }
    let (found, complete) = (
        project.json("agreement s"),
        project.count("tasks WHERE stop_rule IS NULL").await,
    );
    assert_eq!(
        (&found["pairs"], &found["votes"]),
        (&complete.into(), &(7 * complete).into())
    );
    let saved = 420 - project.count("counted_answers").await;
    assert!(
        saved > 0 && found["early_stopping"]["saved_votes"] == saved,
        "{found}"
    );
}

#[test]
fn votes_under_two_vocabularies_are_said_to_be_so() {
    let (project, _server, simulate) = served_shoes(20, PLAIN);
    assert_eq!(project.json("agreement s")["mean_distinct"], Value::Null);
    project.run("sample s --count 5");
    project.run(&simulate);
    project.run("attribute add s pointy --new-version");
    assert_eq!(
        project.json("agreement s")["options"]
            .as_array()
            .unwrap()
            .len(),
        10
    );
    project.run("sample s --count 5");
    project.run(&simulate);
    let text = project.run("agreement s");
    assert!(
        text.contains("2 different vocabularies") && text.contains("offered: pointy."),
        "{text}"
    );
}

#[test]
fn a_wrong_link_or_mix_is_explained() {
    let (project, server, simulate) = served_shoes(2, PLAIN);
    project.refuses(&format!("simulate {}", server.url), "is not an entry link");
    project.refuses(
        &format!("simulate {}/w/none", server.url),
        "does not lead to a study",
    );
    project.refuses(
        &format!("{simulate} --drop-outs 0.6 --random-clickers 0.6"),
        "more than 1",
    );
}
