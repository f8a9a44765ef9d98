use serde_json::json;

use super::{VOTES, begun};
use crate::leads::client::Client;
use crate::support::{Project, Worker, collecting};

/// The rows of every table, but for those that belong to no study.
async fn rows_by_table(project: &Project) -> Vec<(String, i64)> {
    let names = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()
        AND tablename <> ALL ('{audit_log, credentials, leads, site}') ORDER BY 1";
    let mut all = Vec::new();
    for name in project.rows::<String>(names).await {
        all.push((name.clone(), project.count(&name).await));
    }
    all
}

#[tokio::test]
async fn a_deleted_study_leaves_one_log_entry_and_its_clone_whole() {
    let project = Project::with_study(6, "");
    project.run("study rename s kept");
    let before = rows_by_table(&project).await;
    project.run("study clone kept s");
    project.import_scores(6);
    project.import("votes", VOTES);
    project.import("features", "image,a\nimg000.png,1\n");
    project.import("categories", "image,category\nimg003.png,boot\n");
    project.import("mturk", "AssignmentId,WorkerId,AssignmentStatus,Input.a,Input.b,Answer.c\nA1,W1,Approved,img004.png,img005.png,tall\n");
    project.run("sample s --question dominance --count 1");
    project.run("gold add s img001.png img005.png --accept tall");
    project.run("train s");
    project.run("release create s v1");
    project.write("consent.md", "Agree?");
    project.run("study set s --consent consent.md");
    let (server, key) = (project.serve(""), project.link_key());
    Client::administrator(&project, &server)
        .invite("viewer")
        .await;
    let mut worker = Worker::arrive(&server, &key, "w").await;
    worker
        .step("consent", json!({ "agree": true, "version": 1 }))
        .await;
    worker.answer(&worker.tasks()[0], "tall", 0).await;
    worker
        .post(
            "reports",
            json!({ "task": worker.tasks()[1]["id"], "reason": "broken" }),
        )
        .await;

    project.refuses("study delete s --yes", "frozen releases");
    project.refuses(
        "study delete s --with-releases",
        "4 workers, 4 tasks, 6 images, 10 attributes, 1 model run and 1 release.",
    );
    project.refuses(
        "study delete s --with-releases",
        "no completion code: 1 worker",
    );
    project.run("study delete s --with-releases --yes");
    assert_eq!(rows_by_table(&project).await, before);
    assert_eq!(
        std::fs::read_dir(project.path("data/blobs/releases"))
            .unwrap()
            .count(),
        0
    );
    let log = project.json("log");
    assert_eq!(
        log.as_array().unwrap().last().unwrap()["detail"]["study"],
        "s"
    );
    assert_eq!(worker.answer(&worker.tasks()[2], "tall", 0).await, 401);
    project.refuses("study delete s --yes", "no study named");
    project.run("check");
}

#[tokio::test]
async fn a_renamed_study_keeps_its_links_and_a_clone_its_question() {
    let (project, server, key) = collecting(
        3,
        "--prompt 'prominence=What differs?' --extra-options other --language de",
    );
    let worker = begun(&server, &key, "w").await;
    project.run("study clone s second --tasks");
    project.refuses("study rename s second", "exists already");
    project.refuses("study rename s a/b", "slash");
    project.run("study rename s first");
    worker.answer_all("tall").await;
    assert_eq!(Worker::arrive(&server, &key, "v").await.state(), "working");

    let [first, second] =
        ["first", "second"].map(|name| project.json(&format!("study show {name}")));
    assert_eq!(first["settings"], second["settings"]);
    assert_eq!(
        [
            &first["progress"][0]["answered"],
            &second["progress"][0]["answered"]
        ],
        [3, 0]
    );
    assert_eq!(
        project.count("tasks WHERE 'other' = ANY (options)").await,
        6
    );
}
