use serde_json::json;

use super::begun;
use crate::support::{Project, Worker, collecting};

#[tokio::test]
async fn the_newest_free_tasks_go_and_the_others_are_named() {
    let (project, server, key) = collecting(10, "--batch 3 --gold-tasks 0");
    project.run("sample s --question presence --count 4");
    let tasks = "SELECT id FROM tasks WHERE question = 'prominence' ORDER BY id";
    let before: Vec<i64> = project.rows(tasks).await;
    project.refuses(
        "task remove s --keep 6",
        "Going from 10 prominence tasks to 6 removes 4 tasks.",
    );
    project.run("task remove s --keep 6 --yes");
    assert_eq!(
        project.json("task remove s --keep 6 --yes")["removed"]["tasks"],
        0
    );
    assert_eq!(project.rows::<i64>(tasks).await, before[..6]);

    begun(&server, &key, "w").await;
    let said = project.run("task remove s --yes");
    assert!(
        said.contains("to 3 removed 3 tasks") && said.contains("more than 0"),
        "{said}"
    );
    assert_eq!(project.count("tasks WHERE question = 'presence'").await, 4);
    project.run("check");
}

#[tokio::test]
async fn an_abandoned_batch_is_not_paid_as_finished_once_its_open_tasks_are_removed() {
    let (project, server, key) = collecting(3, "");
    let mut worker = begun(&server, &key, "w").await;
    project.lapse_leases().await;
    assert_eq!(project.json("task remove s --yes")["removed"]["tasks"], 2);
    let paid = || project.json("pay-list s")[0]["finished_batches"].clone();
    assert_eq!(paid(), 0);

    assert_eq!(worker.answer(&worker.tasks()[1], "tall", 0).await, 404);
    worker.reload().await;
    assert_eq!(worker.answer_all("tall").await["outcome"], "completed");
    assert_eq!(paid(), 1);
}

#[tokio::test]
async fn fewer_judges_drop_no_answer_and_no_lease_and_more_reopen_the_task() {
    let (project, server, key) = collecting(1, "--judges 5");
    let mut workers = Vec::new();
    for name in ["a", "b", "c", "d"] {
        workers.push(Worker::arrive(&server, &key, name).await);
    }
    for worker in &workers[..3] {
        worker.answer_all("tall").await;
    }
    // This leaves a gap in the first place.
    project.run("worker exclude s a");
    project.run("sample s --count 1");
    let set = project.json("task set s --judges 1");
    assert_eq!([&set["changed"], &set["above"]], [&json!(2), &json!(1)]);
    workers[3].answer_all("shiny").await;
    let progress = |project: &Project| {
        let row = &project.json("study show s")["progress"][0];
        ["answered", "free", "spare"].map(|name| row[name].as_i64().unwrap())
    };
    assert_eq!(progress(&project), [3, 1, 0]);

    project.run("worker restore s a");
    assert_eq!(progress(&project), [3, 1, 1]);
    project.run("task set s --judges 6");
    assert_eq!(progress(&project), [4, 8, 0]);
    project.refuses("task set s --judges 0", "from 1 to 1000");
    project.run("check");
}
