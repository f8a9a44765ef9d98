//! On the command line and through the API.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{LABELLED, SHOES, TALL, name, truth, with_own_eyes, with_true_scores};
use crate::leads::client::{Client, succeeded};
use crate::support::Worker;

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].as_str().unwrap())
        .collect()
}

fn shoe(name: &str) -> usize {
    name.trim_end_matches(".png").parse().unwrap()
}

/// The lowest scored shoe and the tallest.
fn extremes() -> (String, String) {
    let (truth, mut all) = (truth(), Vec::from_iter(0..SHOES - 1));
    all.sort_by(|&a, &b| truth[a][TALL].total_cmp(&truth[b][TALL]));
    (name(all[0]), name(all[all.len() - 1]))
}

#[test]
fn descriptions_are_true_worded_by_the_study_and_the_same_from_either_side() {
    let (project, (low, tall)) = (with_true_scores(), extremes());
    let (forth, back) = (
        project.json(&format!("describe s {low} {tall}")),
        project.json(&format!("describe s {tall} {low}")),
    );
    let text = |description: &Value| description["text"].as_str().unwrap().to_owned();
    assert!(
        text(&forth).starts_with("The left shoe is ") && text(&forth).contains("less tall"),
        "{forth}"
    );
    assert_eq!(
        text(&forth)
            .replace("more", "~")
            .replace("less", "more")
            .replace('~', "less"),
        text(&back)
    );
    assert_eq!(
        (
            column(&forth["differences"], "more").len(),
            column(&forth["attributes"], "more").len()
        ),
        (3, 10)
    );
    assert_eq!(
        project.run(&format!("describe s {low} images/{low}")),
        "The left shoe and the right shoe look alike.\n"
    );

    project.run("wording s Tall --more 'has a higher shaft' --less 'has a lower shaft'");
    assert!(
        project
            .run(&format!("describe s {low} {tall}"))
            .contains("has a lower shaft")
    );
    project.refuses(
        "wording s tall --more taller --less shorter",
        "Start each with its verb",
    );
    project.run("wording s tall --reset");
    assert_eq!(project.json(&format!("describe s {low} {tall}")), forth);

    let among = project.json(&format!("refer s {tall} {low}"));
    assert_eq!(
        among["claims"][0]["attribute"], back["differences"][0]["attribute"],
        "the most prominent"
    );
    assert!(
        project
            .run(&format!("refer s {tall} {low} {tall}"))
            .contains(&format!("It looks like {tall}"))
    );
    project.refuses(
        &format!("describe s {low} 1.pgn"),
        "Did you mean \"1.png\"?",
    );
    project.refuses(
        &format!("describe s {low} new.png"),
        "cannot score an image from outside",
    );
}

#[tokio::test]
async fn search_covers_unlabelled_images_and_follows_changes_to_them() {
    let (project, truth) = (with_true_scores(), truth());
    let found = project.json("search s --more tall 3.png --limit 100");
    let taller = BTreeSet::from_iter((0..SHOES - 1).filter(|&n| truth[n][TALL] > truth[3][TALL]));
    let results = column(&found["results"], "image");
    assert_eq!(
        BTreeSet::from_iter(results[..taller.len()].iter().map(|name| shoe(name))),
        taller
    );
    assert!(taller.last() >= Some(&LABELLED));
    assert_eq!(
        [&found["matching"], &found["images"], &found["left_out"]],
        [taller.len(), SHOES - 1, 1]
    );
    assert_ne!(
        column(
            &project.json("search s --more tall 3.png --limit 100 --ordering plain")["results"],
            "image"
        ),
        results
    );
    project.refuses("search s --less shinny 3.png", "Did you mean \"shiny\"?");

    let server = project.serve("");
    let lead = Client::administrator(&project, &server);
    let request = json!({ "constraints": [{ "want": "more", "attribute": "tall", "than": "3.png" }], "limit": 100 });
    assert_eq!(
        lead.ok("POST /studies/s/search", request.clone()).await,
        found
    );
    project.run(&format!("image withdraw s {}", results[0]));
    assert_eq!(
        column(
            &lead.ok("POST /studies/s/search", request).await["results"],
            "image"
        ),
        results[1..]
    );
    assert_eq!(
        lead.status("POST /studies/s/search", json!({ "limit": 0 }))
            .await,
        422
    );
}

#[tokio::test]
async fn an_upload_is_scored_like_the_studys_own_copy_and_is_not_kept() {
    let project = with_own_eyes();
    let server = project.serve("");
    let lead = Client::administrator(&project, &server);
    let blobs = || {
        walkdir::WalkDir::new(project.path("data/blobs"))
            .into_iter()
            .count()
    };
    let (before, photo) = (
        blobs(),
        std::fs::read(project.path("images/80.png")).unwrap(),
    );
    let uploaded = succeeded(
        "upload",
        lead.upload("/studies/s/photos", &[("mine.png", &photo)])
            .await,
    )
    .await;
    assert_eq!(blobs(), before);
    assert_eq!(
        lead.upload("/studies/s/photos", &[("mine.png", b"no image")])
            .await
            .status(),
        422
    );

    // The reference outlives its model's being the newest.
    let (reference, own) = (
        uploaded["reference"].as_str().unwrap(),
        project.json("describe s 80.png 2.png"),
    );
    assert!(
        project
            .run("describe s new.png 2.png")
            .starts_with("The left shoe")
    );
    project.run("train s --model paper --svm-c 0.2 --ranker imported");
    assert_eq!(
        lead.get(&format!(
            "/studies/s/description?left={reference}&right=2.png"
        ))
        .await["text"],
        own["text"]
    );
    assert_eq!(
        lead.ok("POST /studies/s/search", json!({ "like": reference }))
            .await["results"][0]["image"],
        "80.png"
    );
    let cut_short = reference.rsplit_once('_').unwrap().0;
    assert_eq!(
        lead.status(
            "POST /studies/s/referring-expressions",
            json!({ "images": [cut_short, "2.png"] })
        )
        .await,
        422
    );
}

#[test]
fn the_offline_experiments_report_both_users_and_agree_with_the_evaluation() {
    let project = with_true_scores();
    let outcome = project.json("experiment search s --rounds 2 --chart ranks.svg");
    assert_eq!(
        [&outcome["images"], &outcome["trained_on"]],
        [SHOES - 1, LABELLED]
    );
    for user in ["paper_user", "independent_user"] {
        let mean = |round: usize| {
            outcome[user][round]["plain"]["mean"]["value"]
                .as_f64()
                .unwrap()
        };
        assert!(1.0 <= mean(1) && mean(1) < mean(0), "{outcome}");
    }
    assert!(
        std::fs::read_to_string(project.path("ranks.svg"))
            .unwrap()
            .contains("independent user")
    );

    let flags = "s --ranker imported --model paper --svm-c 0.2";
    let (overlap, evaluation) = (
        project.json(&format!("experiment overlap {flags}")),
        project.json(&format!("evaluate {flags}")),
    );
    let first = overlap["methods"]["paper"][0]["value"].as_f64().unwrap();
    assert!(
        (first
            - evaluation["methods"]["paper"]["accuracy"][0]
                .as_f64()
                .unwrap())
        .abs()
            < 1e-9
    );
}

#[tokio::test]
async fn preference_tasks_are_new_pairs_and_do_not_tell_which_description_is_ours() {
    let project = with_true_scores();
    project.run("sample s --question preference --count 14 --judges 3");
    project.run("sample s --question preference --count 4 --judges 3 --described-by truth");
    project.refuses(
        "sample s --count 1 --described-by truth",
        "Only preference tasks",
    );
    let seen = "tasks t WHERE question = 'preference' AND EXISTS (
                    SELECT FROM tasks WHERE question = 'prominence' AND left_image = t.left_image AND right_image = t.right_image)";
    assert_eq!(
        project
            .count(&format!("{seen} AND detail->>'basis' = 'model'"))
            .await,
        0
    );
    assert_eq!(project.count(seen).await, 4);
    let ours: Vec<(String, String)> = project.rows("SELECT detail->>'description', detail->>'baseline' FROM tasks WHERE question = 'preference'").await;

    let (server, key, mut firsts) = (project.serve(""), project.link_key(), 0);
    for judge in 0..3 {
        let worker = Worker::arrive(&server, &key, &judge.to_string()).await;
        for task in worker.tasks() {
            let (ids, labels) = (
                column(&task["options"], "id"),
                column(&task["options"], "label"),
            );
            assert_eq!(ids, ["first", "second"]);
            let is_first = ours
                .iter()
                .any(|(description, baseline)| labels == [description, baseline]);
            firsts += usize::from(is_first);
            // The last judge always dissents.
            assert_eq!(
                worker
                    .answer(&task, ids[usize::from(is_first == (judge == 2))], 0)
                    .await,
                200
            );
        }
        let unfinished = if judge < 2 { 14 } else { 0 };
        assert_eq!(
            project.json("experiment preference s")[0]["unfinished"],
            unfinished
        );
    }
    assert!(
        (6..=48).contains(&firsts),
        "ours came first {firsts} times of 54"
    );
    let table = project.json("experiment preference s");
    assert_eq!(
        [
            &table[0]["description"],
            &table[0]["baseline"],
            &table[1]["description"]
        ],
        [14, 0, 4]
    );
    assert!((table[1]["share"]["p_value"].as_f64().unwrap() - 0.125).abs() < 1e-9);
    project.run("export s --out out");
    assert_eq!(
        project.json("import s preferences out/preferences.csv")["unchanged"],
        54
    );
}
