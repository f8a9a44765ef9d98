//! Consent, practice, the comprehension check, reports, caps and feedback.

use serde_json::json;

use crate::support::{Worker, collecting};

pub const COMPREHENSION: &str = r#"
[[question]]
prompt = "Which difference should you pick?"
options = ["The one I notice first", "The most expensive one"]
answer = "The one I notice first"
"#;

#[tokio::test]
async fn consent_is_recorded_by_version_and_declining_stores_no_answer() {
    let (project, server, key) = collecting(4, "--batch 1");
    project.write("consent.txt", "First wording");
    project.run("study set s --consent consent.txt");

    let mut declining = Worker::arrive(&server, &key, "no").await;
    assert_eq!(
        (declining.state(), declining.tasks().len()),
        ("needs_consent", 0)
    );
    declining
        .step("consent", json!({ "agree": false, "version": 1 }))
        .await;
    assert_eq!(declining.assignment["receipt"]["outcome"], "no_consent");
    assert_eq!(
        project.count("showings").await + project.count("consents").await,
        0
    );

    let mut worker = Worker::arrive(&server, &key, "yes").await;
    worker
        .step("consent", json!({ "agree": true, "version": 1 }))
        .await;
    assert_eq!(worker.state(), "working");
    assert_eq!(
        Worker::arrive(&server, &key, "yes").await.state(),
        "working",
        "once is enough"
    );

    project.write("consent.txt", "Second wording");
    project.run("study set s --consent consent.txt");
    let mut worker = Worker::arrive(&server, &key, "yes").await;
    worker
        .step("consent", json!({ "agree": true, "version": 1 }))
        .await;
    assert_eq!(
        worker.assignment["consent"],
        json!({ "version": 2, "text": "Second wording", "html": "<p>Second wording</p>\n" })
    );
    worker
        .step("consent", json!({ "agree": true, "version": 2 }))
        .await;
    assert_eq!(
        project
            .rows::<i32>("SELECT version FROM consents ORDER BY given_at")
            .await,
        [1, 2]
    );
}

#[tokio::test]
async fn the_comprehension_check_allows_two_tries_and_a_resend_costs_none() {
    let (project, server, key) = collecting(2, "");
    project.write("check.toml", COMPREHENSION);
    project.run("study set s --comprehension check.toml");
    let reply = |attempt: i32, answer: &str| json!({ "attempt": attempt, "answers": [answer] });

    for (id, second_answer, state) in [
        ("learns", "The one I notice first", "working"),
        ("fails", "wrong", "finished"),
    ] {
        let mut worker = Worker::arrive(&server, &key, id).await;
        assert_eq!(
            worker.assignment["practice"]["comprehension"][0].get("answer"),
            None
        );
        for _ in 0..2 {
            worker
                .step("practice", reply(1, "The most expensive one"))
                .await;
            assert_eq!(
                (worker.state(), &worker.assignment["practice"]["tries_left"]),
                ("needs_practice", &json!(1))
            );
        }
        worker.step("practice", reply(2, second_answer)).await;
        assert_eq!(worker.state(), state);
    }
    assert_eq!(
        Worker::arrive(&server, &key, "fails").await.assignment["receipt"]["outcome"],
        "failed_check"
    );
}

#[tokio::test]
async fn practice_never_uses_a_task_that_still_needs_judges() {
    let (project, server, key) = collecting(66, "");
    project.refuses(
        "practice add s img000.png img001.png --accept tall",
        "still needs judges",
    );
    project.run(
        "practice add s img001.png img000.png --question comparison --attribute tall --accept left",
    );
    let mut worker = Worker::arrive(&server, &key, "w").await;
    assert_eq!(
        worker.assignment["practice"]["tasks"][0]["accepted"],
        json!(["right"]),
        "in the stored order"
    );
    worker.step("practice", json!({ "attempt": 1 })).await;
    assert_eq!(worker.state(), "working");
    assert_eq!(
        project.json("study show s")["progress"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[tokio::test]
async fn a_report_takes_the_task_from_the_worker_and_reaches_the_lead() {
    let (project, server, key) = collecting(2, "--judges 1");
    let mut worker = Worker::arrive(&server, &key, "w").await;
    let report = json!({ "task": worker.tasks()[0]["id"], "reason": "offensive", "image": 1 });
    for _ in 0..2 {
        worker.step("reports", report.clone()).await;
    }
    assert_eq!(worker.assignment["total"], 1);
    worker.answer_all("tall").await;
    assert_eq!(
        Worker::arrive(&server, &key, "w").await.state(),
        "complete",
        "it never comes back to them"
    );
    assert_eq!(project.count("places WHERE worker_id IS NULL").await, 1);

    assert!(project.run("study show s").contains("1 report open"));
    let image = project.json("report list s")[0]["images"][0]
        .as_str()
        .unwrap()
        .to_owned();
    project.run(&format!("image withdraw s {image}"));
    assert_eq!(project.json("report list s"), json!([]));
    assert_eq!(
        Worker::arrive(&server, &key, "other").await.state(),
        "complete"
    );
    project.run(&format!("image restore s {image}"));
    assert_eq!(
        Worker::arrive(&server, &key, "other").await.state(),
        "working"
    );
}

#[tokio::test]
async fn a_cap_counts_answered_and_leased_tasks_and_feedback_is_kept() {
    let (project, server, key) = collecting(20, "--batch 3 --max-tasks 5");
    Worker::arrive(&server, &key, "w")
        .await
        .answer_all("tall")
        .await;
    assert_eq!(Worker::arrive(&server, &key, "w").await.tasks().len(), 2);
    let capped = Worker::arrive(&server, &key, "w").await;
    assert_eq!(capped.state(), "capped");
    assert_eq!(
        capped
            .post("finish", json!({ "feedback": "More \u{1b}[2J please" }))
            .await
            .0,
        200
    );
    assert!(
        project
            .run("feedback s")
            .contains("More \u{fffd}[2J please")
    );
}
