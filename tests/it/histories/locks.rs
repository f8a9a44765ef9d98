//! A lead's change is stopped halfway, by a lock that the test holds, while others go on.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::{join, join_all};
use serde_json::json;

use super::study::Study;
use crate::support::{Worker, eventually};

/// Runs `meanwhile` once the change is waiting for the study's first task, and then lets the change go on.
async fn halfway(study: &Study, change: impl Future, meanwhile: impl Future) {
    let blocker = study.project.connect().await;
    let first = "BEGIN; SELECT FROM tasks WHERE id = (SELECT min(id) FROM tasks) FOR UPDATE";
    blocker.batch_execute(first).await.unwrap();
    let then = async {
        until_one_waits(study).await;
        meanwhile.await;
        blocker.batch_execute("COMMIT").await.unwrap();
    };
    join(change, then).await;
}

async fn until_one_waits(study: &Study) {
    let waiting =
        "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    eventually("the change waits", async || {
        study.project.count(waiting).await > 0
    })
    .await;
}

#[tokio::test]
async fn turning_early_stopping_off_does_not_race_with_answers() {
    let study = Study::new(6, 10, "--early-stopping lead-of-two --full-share 0.01").await;
    study
        .project
        .execute("UPDATE tasks SET stop_rule = 'lead-of-two'")
        .await;
    let workers = [study.arrive("a").await, study.arrive("b").await];
    // An answer to the locked task would hold up its worker's others.
    let first = "SELECT '/i/' || l.display || '.jpg', '/i/' || r.display || '.jpg' FROM tasks t
                  JOIN images l ON l.id = left_image JOIN images r ON r.id = right_image ORDER BY t.id LIMIT 1";
    let (left, right): (String, String) = study.project.rows(first).await.remove(0);
    let locked = study.pair_of(&json!({ "images": [left, right] }));
    let answers = workers
        .iter()
        .flat_map(|worker| worker.tasks().into_iter().map(move |task| (worker, task)));
    let answers = answers.filter(|(_, task)| study.pair_of(task) != locked);
    let answering = async {
        until_one_waits(&study).await;
        let statuses =
            join_all(answers.map(async |(worker, task)| worker.answer(&task, "tall", 0).await))
                .await;
        assert_eq!(statuses, [200; 18]);
    };
    let change = study.change("PATCH /settings", json!({ "early_stopping": null }));
    // Time for the answers to get ahead of the change, if they can.
    join(
        halfway(&study, change, async {
            tokio::time::sleep(Duration::from_secs(2)).await
        }),
        answering,
    )
    .await;

    study.project.run("check");
    study.lapse(None).await;
    study.finish().await;
    assert_eq!(study.project.count("counted_answers").await, 70);
}

#[tokio::test]
async fn a_change_to_one_study_and_its_waiting_crowd_never_hold_up_another() {
    let study = Study::new(12, 60, "--batch 1").await;
    let project = &study.project;
    project.run("study create other --images images --attributes attributes.txt --folds 1");
    project.run("sample other --count 3");
    let other_key = project.json("link other")["key"]
        .as_str()
        .unwrap()
        .to_owned();
    let served = Cell::new(0);

    // More of them than the server has connections.
    let crowd = async {
        until_one_waits(&study).await;
        let one = async |n| {
            // As the page does, when it is told to try again.
            let url = format!(
                "{}/api/v1/crowd/{}/assignments",
                study.server.url, study.key
            );
            let arrive = || {
                study
                    .lead
                    .http
                    .post(&url)
                    .json(&json!({ "worker": format!("w{n}") }))
                    .send()
            };
            while arrive()
                .await
                .unwrap()
                .error_for_status()
                .is_err_and(|error| error.status().unwrap() == 503)
            {}
            served.set(served.get() + 1);
        };
        join_all((0..40).map(one)).await;
    };
    let elsewhere = async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        let work = async {
            Worker::arrive(&study.server, &other_key, "w")
                .await
                .answer_all("tall")
                .await;
            let added = json!({ "list": "pointy", "new_version": true });
            study.lead.ok("POST /studies/other/attributes", added).await;
            study
                .lead
                .ok("DELETE /studies/other/workers/w", json!(null))
                .await;
        };
        tokio::time::timeout(Duration::from_secs(60), work)
            .await
            .expect("the other study goes on");
        assert_eq!(served.get(), 0);
    };
    let change = study.change("POST /attributes", json!({ "list": "pointy" }));
    join(halfway(&study, change, elsewhere), crowd).await;
    let with_new_options = "showings s JOIN tasks t ON t.id = s.task_id WHERE 'pointy' = ANY (s.options) AND cardinality(t.options) = 11";
    assert_eq!(project.count(with_new_options).await, 40);
}

#[tokio::test]
async fn a_task_that_is_added_during_a_lease_is_shown_if_it_is_leased() {
    let study = Study::new(6, 3, "").await;
    let adder = study.project.connect().await;
    let add = "BEGIN; LOCK TABLE places;
               INSERT INTO tasks (study_id, question, left_image, right_image, options, judges)
               SELECT study_id, question, l.id, r.id, options, judges FROM images l JOIN images r USING (study_id)
               JOIN tasks USING (study_id) WHERE l.id < r.id ON CONFLICT DO NOTHING";
    adder.batch_execute(add).await.unwrap();
    let commit = async {
        until_one_waits(&study).await;
        adder.batch_execute("COMMIT").await.unwrap();
    };
    let (worker, ()) = join(study.arrive("a"), commit).await;
    let leased = study
        .project
        .count("places WHERE assignment_id IS NOT NULL")
        .await;
    assert_eq!((worker.tasks().len(), leased), (15, 15));
}

#[tokio::test]
async fn a_check_is_not_misled_by_a_lead_who_waits_for_it() {
    let study = Study::new(6, 3, "").await;
    let blocker = study.project.connect().await;
    blocker
        .batch_execute("BEGIN; LOCK TABLE workers IN SHARE MODE")
        .await
        .unwrap();
    let mut check = study
        .project
        .command("check")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    until_one_waits(&study).await;
    let release = async {
        let queued =
            "pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
        eventually("the lead waits", async || {
            study.project.count(queued).await > 0
        })
        .await;
        blocker.batch_execute("COMMIT").await.unwrap();
    };
    join(
        study.change("PUT /state", json!({ "state": "paused" })),
        release,
    )
    .await;
    assert!(check.wait().unwrap().success());
}
