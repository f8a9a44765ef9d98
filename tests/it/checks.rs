//! Gold tasks, repeats, attention checks, exclusion and early stopping, as they touch the places.

use serde_json::{Value, json};

use crate::support::{Project, Server, Worker, collecting};

async fn vote(server: &Server, key: &str, answers: &[&str], first_id: usize) {
    for (n, answer) in answers.iter().enumerate() {
        Worker::arrive(server, key, &format!("w{}", first_id + n))
            .await
            .answer_all(answer)
            .await;
    }
}

async fn counted(project: &Project) -> Vec<String> {
    project
        .rows("SELECT value FROM counted_answers ORDER BY id")
        .await
}

#[tokio::test]
async fn checks_look_like_work_and_never_count() {
    let (project, server, key) = collecting(1, "--judges 3");
    vote(&server, &key, &["tall"; 3], 0).await;
    let candidate = &project.json("gold candidates s")[0];
    assert_eq!(candidate["accepted"], json!(["tall"]));
    let [left, right] = [0, 1].map(|side| candidate["images"][side].as_str().unwrap());
    project.refuses(
        &format!("gold add s {left} {right} --accept purple"),
        "not an option",
    );
    project.run(&format!("gold add s {left} {right} --accept tall,rugged"));
    assert_eq!(
        counted(&project).await.len(),
        3,
        "making it gold takes no vote out"
    );

    project.run("sample s --count 8");
    project.run("study set s --repeats 2 --attention-checks 1");
    let worker = Worker::arrive(&server, &key, "new").await;
    let (attention, others): (Vec<Value>, Vec<Value>) =
        worker.tasks().into_iter().partition(|task| {
            task["prompt"]
                .as_str()
                .unwrap()
                .starts_with("Attention check: choose")
        });
    assert_eq!((attention.len(), others.len()), (1, 8 + 1 + 2));
    let shape = |task: &Value| {
        let mut task = task.clone();
        for field in ["id", "images"] {
            task[field] = json!(task[field].to_string().len());
        }
        task
    };
    assert!(others.iter().all(|task| shape(task) == shape(&others[0])));

    worker.answer_all("shiny").await;
    assert_eq!(
        (
            counted(&project).await.len(),
            project.count("spare_answers").await
        ),
        (3 + 8, 0)
    );
    let judge = Worker::arrive(&server, &key, "w0").await;
    judge.answer_all("shiny").await;
    assert_eq!(
        project.count("showings WHERE role = 'gold'").await,
        1,
        "nobody gets a gold task that they judged"
    );
    let swapped_back = "answers again JOIN answers first USING (task_id, worker_id)
        WHERE again.role = 'repeat' AND first.role = 'work' AND again.swapped <> first.swapped";
    assert_eq!(project.count(swapped_back).await, 4);
}

#[tokio::test]
async fn excluding_reopens_places_and_restoring_loses_nothing() {
    let (project, server, key) = collecting(1, "--judges 2");
    vote(&server, &key, &["tall", "shiny"], 0).await;
    assert_eq!(
        project.json("worker exclude s w0 --reason 'too fast'")["counted_before"],
        1
    );
    assert_eq!(counted(&project).await, ["shiny"]);
    assert_eq!(Worker::arrive(&server, &key, "w0").await.state(), "capped");
    assert_eq!(project.json("worker restore s w0")["counted_now"], 1);

    project.run("worker exclude s w0");
    vote(&server, &key, &["formal"], 2).await;
    assert_eq!(project.json("worker restore s w0")["counted_now"], 0);
    assert_eq!(counted(&project).await, ["shiny", "formal"]);
    project.run("worker exclude s w1");
    assert_eq!(
        counted(&project).await,
        ["tall", "formal"],
        "the restored answer takes the next place"
    );

    assert_eq!(
        project
            .count("assignments WHERE outcome = 'completed'")
            .await,
        3,
        "their work still stands for pay"
    );
    assert!(project.run("log s").contains("too fast"));
    project.refuses("worker exclude s nobody", "no worker \"nobody\"");
}

#[tokio::test]
async fn a_worker_excluded_in_mid_batch_can_finish_but_does_not_count() {
    let (project, server, key) = collecting(3, "");
    let worker = Worker::arrive(&server, &key, "w").await;
    project.run("worker exclude s w");
    assert_eq!(worker.answer_all("tall").await["outcome"], "completed");
    assert_eq!(project.count("places WHERE worker_id IS NOT NULL").await, 0);
    assert_eq!(project.json("worker restore s w")["counted_now"], 3);
}

#[tokio::test]
async fn early_stopping_spares_a_share_and_reopens_when_the_lead_is_lost() {
    for (rule, needed) in [("decided", 4), ("lead-of-two", 2)] {
        let (project, server, key) = collecting(
            40,
            &format!("--batch 40 --early-stopping {rule} --full-share 0.3"),
        );
        vote(&server, &key, &["tall"; 7], 0).await;
        let votes = "SELECT t.stop_rule IS NULL, min(n), max(n) FROM tasks t,
            LATERAL (SELECT count(*) n FROM counted_answers WHERE task_id = t.id) c GROUP BY 1 ORDER BY 1";
        assert_eq!(
            project.rows::<(bool, i64, i64)>(votes).await,
            [(false, needed, needed), (true, 7, 7)]
        );
        assert!((5..20).contains(&project.count("tasks WHERE stop_rule IS NULL").await));

        project.run("worker exclude s w0");
        assert_eq!(
            Worker::arrive(&server, &key, "another").await.tasks().len(),
            40
        );
    }
}
