//! Leases, votes and places, over the workers' routes.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Project, Server, Worker, collecting, eventually};

/// Keeps asking for batches, and answers each after the pause, until nothing is left for them.
async fn work_until_complete(server: &Server, key: &str, id: &str, pause: Duration) -> i64 {
    let mut answered = 0;
    for _ in 0..600 {
        let worker = Worker::arrive(server, key, id).await;
        match worker.state() {
            "complete" => return answered,
            "all_leased" => tokio::time::sleep(Duration::from_millis(400)).await,
            _ => {
                tokio::time::sleep(pause).await;
                worker.answer_all("tall").await;
                answered += worker.tasks().len() as i64;
            }
        }
    }
    panic!("{id} was never told that the study is complete");
}

async fn assert_seven_judges_a_pair(project: &Project, pairs: usize) {
    let judges: Vec<(i64, i64)> = project
        .rows("SELECT count(*), count(DISTINCT worker_id) FROM counted_answers GROUP BY task_id")
        .await;
    assert_eq!(judges, vec![(7, 7); pairs]);
}

#[tokio::test]
async fn sixty_four_workers_at_once_leave_seven_votes_a_pair() {
    let (project, server, key) = collecting(30, "--batch 5");
    let ids: Vec<String> = (0..64).map(|n| format!("w{n}")).collect();
    let answered = join_all(
        ids.iter()
            .map(|id| work_until_complete(&server, &key, id, Duration::ZERO)),
    )
    .await;
    assert_eq!(answered.iter().sum::<i64>(), 210);
    assert_seven_judges_a_pair(&project, 30).await;
}

#[tokio::test]
async fn so_they_do_when_some_walk_away_and_some_answer_late() {
    let (project, server, key) = collecting(30, "--batch 5 --lease 1s");
    let person = async |n: u64| {
        let id = format!("w{n}");
        if !n.is_multiple_of(3) {
            let pause = Duration::from_millis(if n % 3 == 1 { 0 } else { 700 + 20 * n });
            return work_until_complete(&server, &key, &id, pause).await;
        }
        let worker = Worker::arrive(&server, &key, &id).await;
        let Some(first) = worker.tasks().pop() else {
            return 0;
        };
        assert_eq!(worker.answer(&first, "shiny", 0).await, 200);
        1
    };
    let acknowledged: i64 = join_all((0..64).map(person)).await.iter().sum();
    assert_seven_judges_a_pair(&project, 30).await;
    assert_eq!(project.count("answers").await, acknowledged);
    assert!(
        project
            .count("assignments WHERE released AND finished_at IS NULL")
            .await
            > 0
    );
}

#[tokio::test]
async fn a_late_answer_is_kept_and_counts_once_a_place_is_free() {
    let (project, server, key) = collecting(1, "--judges 1 --lease 1s");
    let late = Worker::arrive(&server, &key, "late").await;
    eventually("the lease ends", async || {
        project.count("places WHERE worker_id IS NULL").await == 1
    })
    .await;
    project.run("study set s --lease 1h");
    let next = Worker::arrive(&server, &key, "next").await;
    assert_eq!(next.state(), "working");

    assert_eq!(late.answer_all("shiny").await["outcome"], "completed");
    assert_eq!(
        project.count("counted_answers").await,
        0,
        "the place is another's"
    );
    assert_eq!(project.json("study show s")["progress"][0]["spare"], 1);

    project
        .rows::<i64>("UPDATE assignments SET expires_at = now() RETURNING id")
        .await;
    eventually("the spare counts", async || {
        project.count("counted_answers WHERE value = 'shiny'").await == 1
    })
    .await;
    next.answer_all("tall").await;
    assert_eq!(
        (
            project.count("counted_answers").await,
            project.count("answers").await
        ),
        (1, 2)
    );
}

#[tokio::test]
async fn a_worker_is_told_to_wait_only_while_work_may_come_back() {
    let (_project, server, key) = collecting(2, "--judges 1");
    let holder = Worker::arrive(&server, &key, "holder").await;
    let mut waiting = Worker::arrive(&server, &key, "waiting").await;
    assert_eq!(waiting.state(), "all_leased");
    assert!(waiting.assignment["retry_after_s"].as_i64().unwrap() >= 1);
    holder.answer_all("tall").await;
    waiting.reload().await;
    assert_eq!(waiting.state(), "complete");
    assert_eq!(waiting.answer_all("tall").await["outcome"], "no_work");
}

#[tokio::test]
async fn started_pairs_are_finished_before_new_ones_begin() {
    let (project, server, key) = collecting(30, "--batch 4");
    for n in 0..14 {
        Worker::arrive(&server, &key, &format!("w{n}"))
            .await
            .answer_all("tall")
            .await;
    }
    assert_seven_judges_a_pair(&project, 8).await;
}

#[tokio::test]
async fn only_a_higher_seq_replaces_an_answer_and_only_until_the_finish() {
    let (project, server, key) = collecting(1, "");
    let mut worker = Worker::arrive(&server, &key, "w").await;
    let task = &worker.tasks()[0];
    assert_eq!(
        worker.post("finish", json!({})).await.0,
        409,
        "no code while a task is open"
    );
    for (answer, seq, status, counted) in [
        ("tall", 1, 200, "tall"),
        ("shiny", 1, 200, "tall"),
        ("shiny", 0, 200, "tall"),
        ("purple", 2, 422, "tall"),
        ("formal", 2, 200, "formal"),
    ] {
        assert_eq!(worker.answer(task, answer, seq).await, status);
        assert_eq!(
            project
                .rows::<String>("SELECT value FROM counted_answers")
                .await,
            [counted]
        );
    }
    let receipt = worker.post("finish", json!({})).await;
    assert_eq!(worker.post("finish", json!({})).await, receipt);
    assert_eq!(worker.answer(task, "formal", 2).await, 200);
    assert_eq!(worker.answer(task, "tall", 3).await, 409);
    assert_eq!(
        project
            .rows::<String>("SELECT value FROM answers ORDER BY id")
            .await,
        ["tall", "formal"]
    );
    worker.reload().await;
    assert_eq!(
        (worker.state(), &worker.assignment["receipt"]),
        ("finished", &receipt.1)
    );
}

#[tokio::test]
async fn a_token_resumes_its_own_assignment_and_no_other() {
    let (_project, server, key) = collecting(3, "");
    let mut first = Worker::arrive(&server, &key, "first").await;
    let mut other = Worker::arrive(&server, &key, "other").await;
    let tasks = first.tasks();
    assert_eq!(other.answer(&tasks[0], "tall", 0).await, 404);
    assert_eq!(first.answer(&tasks[0], "tall", 0).await, 200);
    first.reload().await;
    assert_eq!(
        (
            first.tasks(),
            &first.assignment["answered"],
            &first.assignment["total"]
        ),
        (tasks[1..].to_vec(), &json!(1), &json!(3))
    );
    assert!(
        !first.assignment.to_string().contains("img0"),
        "no file name is given away"
    );

    let impostor = Worker::arrive(&server, &key, "first").await;
    assert_ne!(impostor.assignment["token"], first.assignment["token"]);
    other.assignment["token"] = json!("made-up");
    assert_eq!(other.answer(&tasks[1], "tall", 0).await, 401);
}

#[tokio::test]
async fn sides_vary_and_each_worker_keeps_an_option_order() {
    let (project, server, key) = collecting(40, "");
    let order = |task: &Value| task["options"].to_string();
    let mut orders = Vec::new();
    for id in ["a", "a", "b"] {
        let worker = Worker::arrive(&server, &key, id).await;
        orders.push(HashSet::<String>::from_iter(
            worker.tasks().iter().map(order),
        ));
        let shown = HashSet::<String>::from_iter(
            worker
                .tasks()
                .iter()
                .map(|task| task["images"][0].as_str().unwrap().to_owned()),
        );
        let recorded = project.rows(
            "SELECT '/i/' || display || '.jpg' FROM showings JOIN tasks t ON t.id = task_id
            JOIN images i ON i.id = CASE WHEN swapped THEN right_image ELSE left_image END
            WHERE assignment_id = (SELECT max(id) FROM assignments)",
        );
        assert_eq!(shown, HashSet::from_iter(recorded.await));
    }
    assert_eq!((orders[0].len(), &orders[0]), (1, &orders[1]));
    assert_ne!(orders[0], orders[2]);
    assert!((1..60).contains(&project.count("showings WHERE swapped").await));
}

#[tokio::test]
async fn pausing_and_closing_stop_new_leases_but_not_open_ones() {
    let (project, server, key) = collecting(2, "");
    let busy = Worker::arrive(&server, &key, "busy").await;
    project.run("study pause s");
    let mut waiting = Worker::arrive(&server, &key, "waiting").await;
    assert_eq!(waiting.state(), "paused");
    project.run("study close s");
    assert_eq!(
        Worker::arrive(&server, &key, "late").await.state(),
        "complete"
    );
    busy.answer_all("tall").await;
    assert_eq!(project.count("counted_answers").await, 2);
    project.run("study open s");
    waiting.reload().await;
    assert_eq!(waiting.state(), "working");
}

#[tokio::test]
async fn the_database_finds_one_wrong_row_among_thousands() {
    let project = Project::with_study(30, "");
    let pairs = (0..30).flat_map(|right| (0..right).map(move |left| (left, right)));
    let rows = pairs
        .flat_map(|(l, r)| (0..7).map(move |w| format!("img{l:03}.png,img{r:03}.png,w{w},tall\n")));
    project.write(
        "votes.csv",
        "left,right,worker,attribute\n".to_owned() + &String::from_iter(rows),
    );
    project.run("import s votes votes.csv");
    for (statement, refusal) in [
        (
            "INSERT INTO answers (task_id, worker_id, value)
             SELECT task_id, worker_id, CASE id % 10000 WHEN 500 THEN 'purple' ELSE value END FROM answers",
            "among its task's options",
        ),
        (
            "INSERT INTO answers (task_id, worker_id, value)
             SELECT CASE id % 10000 WHEN 500 THEN 0 ELSE task_id END, worker_id, value FROM answers",
            "answers_task_id_fkey",
        ),
        (
            "UPDATE places SET value = CASE answer_id % 10000 WHEN 500 THEN 'shiny' ELSE value END",
            "must match its answer",
        ),
        (
            "UPDATE places SET answer_id = CASE answer_id % 10000 WHEN 500 THEN 0 ELSE answer_id END",
            "places_task_id_worker_id_answer_id_fkey",
        ),
        (
            "INSERT INTO places SELECT id, slot, study_id, question, id FROM tasks, generate_series(8, 14) slot",
            "only an imported answer",
        ),
    ] {
        let outcome = project.try_rows::<i32>(statement).await;
        let error = format!("{:?}", outcome.expect_err(statement));
        assert!(error.contains(refusal), "{statement}: {error}");
    }
}

#[tokio::test]
async fn the_database_itself_refuses_what_no_route_should_do() {
    let (project, server, key) = collecting(1, "--judges 2");
    Worker::arrive(&server, &key, "w")
        .await
        .answer_all("tall")
        .await;
    for (statement, refusal) in [
        (
            "INSERT INTO places SELECT id, 3, study_id, question, id FROM tasks",
            "only an imported answer",
        ),
        (
            "UPDATE places SET worker_id = a.worker_id, answer_id = a.id, value = a.value FROM answers a WHERE answer_id IS NULL",
            "one_place_per_worker",
        ),
        (
            "INSERT INTO answers (task_id, worker_id, value) SELECT task_id, worker_id, 'purple' FROM answers",
            "among its task's options",
        ),
        ("UPDATE answers SET value = 'shiny'", "append-only"),
        (
            "WITH freed AS (DELETE FROM places) DELETE FROM answers",
            "append-only",
        ),
        (
            "UPDATE places SET value = 'shiny' WHERE answer_id IS NOT NULL",
            "must match its answer",
        ),
        (
            "UPDATE places SET worker_id = 99, assignment_id = 99 WHERE answer_id IS NULL",
            "places_assignment_id_worker_id_fkey",
        ),
        (
            "INSERT INTO places SELECT id + 1, 1, study_id, question, id FROM tasks",
            "places_task_id_fkey",
        ),
        (
            "INSERT INTO answers (task_id, worker_id, value) SELECT task_id, 99, value FROM answers",
            "answers_worker_id_fkey",
        ),
        (
            "INSERT INTO answers (task_id, worker_id, value, assignment_id, position, swapped)
             SELECT task_id, worker_id, value, assignment_id, 99, swapped FROM answers",
            "answers_assignment_id_position_fkey",
        ),
        (
            "INSERT INTO showings SELECT assignment_id, 9, 99, role, swapped, options FROM showings",
            "showings_task_id_fkey",
        ),
        (
            "INSERT INTO showings SELECT 99, 9, task_id, role, swapped, options FROM showings",
            "showings_assignment_id_fkey",
        ),
        (
            "INSERT INTO tasks (study_id, question, left_image, options, judges) SELECT study_id, question, 9999, options, 1 FROM tasks",
            "tasks_left_image_study_id_fkey",
        ),
        (
            "INSERT INTO tasks (study_id, question, attribute_id, options, judges) SELECT study_id, question, 9999, options, 1 FROM tasks",
            "tasks_attribute_id_study_id_fkey",
        ),
        (
            "UPDATE tasks SET right_image = right_image",
            "cannot change its subject",
        ),
        ("DELETE FROM images", "_image_study_id_fkey"),
        (
            "DELETE FROM showings",
            "answers_assignment_id_position_fkey",
        ),
        (
            "UPDATE tasks SET left_image = right_image, right_image = left_image",
            "pairs_are_unordered",
        ),
        (
            "INSERT INTO tasks (study_id, question, left_image, right_image, options, judges)
          SELECT study_id, question, left_image, right_image, options, judges FROM tasks",
            "tasks_are_stored_once",
        ),
    ] {
        let error = format!(
            "{:?}",
            project.try_rows::<i64>(statement).await.unwrap_err()
        );
        assert!(error.contains(refusal), "{statement}: {error}");
    }
}

#[tokio::test]
async fn a_retried_arrival_gets_its_first_batch_with_the_time_left_in_any_time_zone() {
    let mut project = Project::with_study(4, "--lease 90m");
    project.run("sample s --count 2");
    project.rows::<bool>("DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = %L', current_database(), 'Asia/Tokyo'); END $$").await;
    project.env.push(("TZ", "America/Los_Angeles".into()));
    let (server, key) = (project.serve(""), project.link_key());
    let query = json!({ "worker": "w", "visit": "1-2-3-4" });
    let first = Worker::arrive_with(&server, &key, query.clone()).await;
    assert!((5_000..=5_400).contains(&first.assignment["expires_in_s"].as_i64().unwrap()));
    assert_eq!(
        Worker::arrive_with(&server, &key, query).await.tasks(),
        first.tasks()
    );
}
