//! Ways in which a task's places once fell out of step, and `check`'s watch for any other.

use serde_json::Value;

use super::study::Study;

async fn assert_finishes_with_seven_judges(study: &Study) {
    study.project.run("check");
    study.finish().await;
    let judges = Vec::from_iter(
        study
            .stored()
            .await
            .into_values()
            .map(|(counts, _)| counts.counted.len()),
    );
    assert_eq!(judges, [7; 10]);
}

#[tokio::test]
async fn two_workers_answer_everything_and_both_are_excluded() {
    let study = Study::new(6, 10, "").await;
    for name in ["a", "b"] {
        study.arrive(name).await.answer_all("tall").await;
    }
    for name in ["a", "b"] {
        study.set_excluded(name, true).await;
    }
    assert_finishes_with_seven_judges(&study).await;
}

#[tokio::test]
async fn a_worker_answers_three_tasks_lets_the_lease_lapse_and_is_erased() {
    let study = Study::new(6, 10, "").await;
    let worker = study.arrive("a").await;
    for task in &worker.tasks()[..3] {
        assert_eq!(worker.answer(task, "tall", 0).await, 200);
    }
    study.lapse(None).await;
    study.change("DELETE /workers/a", Value::Null).await;
    assert_finishes_with_seven_judges(&study).await;
}

#[tokio::test]
async fn the_worker_of_an_imported_vote_is_excluded() {
    let study = Study::new(6, 10, "").await;
    let pair = *study.stored().await.keys().next().unwrap();
    study.import("votes", &[(pair, "a,tall".into())]).await;
    study.set_excluded("a", true).await;
    assert_finishes_with_seven_judges(&study).await;
}

#[tokio::test]
async fn a_pair_that_an_import_started_goes_first_and_nothing_else_rests_on_that_order() {
    let study = Study::new(6, 9, "--batch 4").await;
    let sampled = study.stored().await;
    let mut all = (0..6).flat_map(|right| (0..right).map(move |left| (left, right)));
    let newest = all.find(|pair| !sampled.contains_key(pair)).unwrap();
    study.import("votes", &[(newest, "a,tall".into())]).await;
    let first = study.arrive("first").await;
    assert_eq!(first.tasks().len(), 4);
    assert!(
        first
            .tasks()
            .iter()
            .any(|task| study.pair_of(task) == newest)
    );
    first.answer_all("tall").await;

    study
        .project
        .execute("UPDATE places SET started = (task_id + slot) % 2 = 0")
        .await;
    assert_finishes_with_seven_judges(&study).await;
}

#[tokio::test]
async fn check_tries_a_lease_and_leaves_no_trace_of_it() {
    let study = Study::new(6, 10, "").await;
    let project = &study.project;
    project.run("check");
    for table in [
        "workers",
        "assignments",
        "showings",
        "links WHERE invitee IS NOT NULL",
        "places WHERE worker_id > 0",
    ] {
        assert_eq!(project.count(table).await, 0, "{table}");
    }
    let said = "study \"s\": it has open prominence tasks and cannot lease them";
    project
        .execute("ALTER TABLE places ADD CONSTRAINT fault CHECK (assignment_id IS NULL)")
        .await;
    project.refuses("check", said);
    project
        .execute(
            "ALTER TABLE places DROP CONSTRAINT fault;
             CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
             CREATE TRIGGER fault BEFORE UPDATE ON places FOR EACH ROW EXECUTE FUNCTION skip()",
        )
        .await;
    project.refuses("check", &format!("{said}. A new worker would get none"));
}

#[tokio::test]
async fn check_finds_open_work_that_no_lease_would_see() {
    let study = Study::new(6, 10, "--early-stopping decided --full-share 0.01").await;
    study.arrive("a").await;
    for (damage, said) in [
        (
            "UPDATE assignments SET expires_at = NULL",
            "a lease that has ended, or never will",
        ),
        (
            "UPDATE places SET question = 'presence'",
            "filed under another study or question",
        ),
        (
            "DELETE FROM places",
            "10 tasks with fewer places than judges",
        ),
    ] {
        study.project.execute(damage).await;
        study.project.refuses("check", said);
    }
}
