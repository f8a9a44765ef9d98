use serde_json::json;

use super::{VOTES, begun};
use crate::leads::client::Client;
use crate::support::{Project, Worker, collecting};

fn mturk(status: &str) -> String {
    format!(
        "AssignmentId,WorkerId,AssignmentStatus,Input.a,Input.b,Answer.c\nA1,W1,{status},img004.png,img005.png,tall\n"
    )
}

/// Each file is imported on top of the ones before, and then all are undone in turn.
#[tokio::test]
async fn undoing_an_import_of_any_kind_gives_the_export_from_before_it() {
    let project = Project::new();
    project.write_images("images", 8);
    project.run("study create s --images images --folds 2");
    let (submitted, rejected, approved) =
        (mturk("Submitted"), mturk("Rejected"), mturk("Approved"));
    let files = [
        ("attributes", "attribute\ntall\nshiny\n"),
        (
            "attributes",
            "attribute,label,more,less\ntall,high,is higher,is lower\nflat,,,\n",
        ),
        (
            "groups",
            "image,group\nimg000.png,a\nimg001.png,a\nimg002.png,a\nimg007.png,a\n",
        ),
        (
            "folds",
            "image,fold\nimg003.png,0\nimg004.png,0\nimg005.png,0\n",
        ),
        ("categories", "image,category\nimg000.png,boot\n"),
        (
            "categories",
            "image,category\nimg000.png,clog\nimg001.png,clog\n",
        ),
        ("features", "image,a,b\nimg000.png,1,2\nimg001.png,3,4\n"),
        (
            "features",
            "image,a,b\nimg000.png,1,2\nimg001.png,5,6\nimg002.png,7,8\n",
        ),
        ("scores", "image,tall\nimg000.png,1\n"),
        ("scores", "image,tall,shiny\nimg000.png,2,3\n"),
        (
            "pairs",
            "left,right\nimg000.png,img001.png\nimg006.png,img007.png\n",
        ),
        ("votes", VOTES),
        (
            "votes",
            "left,right,worker,attribute\nimg000.png,img001.png,cy,flat\nimg001.png,img002.png,ann,flat\n",
        ),
        (
            "comparisons",
            "left,right,worker,attribute,answer\nimg000.png,img001.png,di,tall,left\n",
        ),
        (
            "dominance",
            "category,first,second,worker,attribute,answer\nclog,tall,shiny,di,tall,yes\n",
        ),
        ("mturk", &submitted),
        ("mturk", &rejected),
        ("mturk", &approved),
    ];
    let mut earlier = Vec::new();
    for (kind, text) in files {
        let before = project.exported();
        earlier.push((project.import(kind, text), before));
        assert_ne!(project.exported(), earlier.last().unwrap().1, "{text}");
    }
    for (id, before) in earlier.into_iter().rev() {
        project.run(&format!("undo s {id} --yes"));
        assert_eq!(project.exported(), before, "{id}");
    }
    for table in [
        "tasks",
        "workers",
        "mturk_reviews",
        "replaced_features",
        "replaced_scores",
    ] {
        assert_eq!(project.count(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn the_numbers_come_first_and_an_undo_happens_once() {
    let project = Project::with_study(6, "");
    project.write("votes.csv", VOTES);
    assert_eq!(
        project.json("import s votes votes.csv --dry-run")["undo"],
        json!(null)
    );
    let id = project.import("votes", VOTES);
    assert_eq!(project.last_logged()["undo"], id);
    let numbers = "removes 3 answers, 2 workers and 2 tasks.";
    project.refuses(&format!("undo s {id}"), numbers);
    assert!(
        project
            .run(&format!("undo s {id} --dry-run"))
            .contains(numbers)
    );
    assert_eq!(project.count("answers").await, 3);

    project.run("study clone s other");
    project.refuses(&format!("undo other {id} --yes"), "no import or sampling");
    assert_eq!(
        project.json(&format!("undo s {id} --yes"))["removed"]["answers"],
        3
    );
    assert_eq!(
        project.last_logged()["detail"]["removed"],
        json!({ "answers": 3, "tasks": 2, "workers": 2 })
    );
    project.import("votes", VOTES);
    project.refuses(&format!("undo s {id} --yes"), "undone already");
    assert_eq!(project.count("answers").await, 3);
}

#[tokio::test]
async fn a_confirmation_holds_only_for_the_numbers_that_were_shown() {
    let (project, server, key) = collecting(6, "--batch 2");
    let lead = Client::administrator(&project, &server);
    let plan = lead
        .ok("POST /studies/s/tasks/removal?dry_run=true", json!({}))
        .await;
    assert_eq!(plan["removed"]["tasks"], 6);
    Worker::arrive(&server, &key, "w").await;
    let route = format!(
        "POST /studies/s/tasks/removal?seen={}",
        plan["fingerprint"].as_str().unwrap()
    );
    assert_eq!(lead.status(&route, json!({})).await, 409);
    assert_eq!(project.count("tasks").await, 6);
}

#[tokio::test]
async fn a_sampling_with_answers_is_undone_only_around_them() {
    let (project, server, key) = collecting(6, "--batch 2");
    let id = &project.json("log s")[1]["undo"];
    project.run("sample s --count 3");
    begun(&server, &key, "w").await;
    project.refuses(
        &format!("undo s {id} --yes"),
        "1 task with answers and 1 task that a worker holds",
    );
    assert_eq!(project.count("tasks").await, 9);
    assert_eq!(
        project.json(&format!("undo s {id} --keep-answered --yes"))["removed"]["tasks"],
        4
    );
    assert_eq!(project.count("counted_answers").await, 1);
    project.run("check");
}

#[tokio::test]
async fn the_crowds_answers_and_releases_outlive_the_import_beside_them() {
    let project = Project::with_study(6, "--batch 1");
    let id = project.import("votes", VOTES);
    let checksum = project.json("release create s v1")["checksum"].clone();
    let server = project.serve("");
    Worker::arrive(&server, &project.link_key(), "w")
        .await
        .answer_all("sporty")
        .await;

    let said = project.run(&format!("undo s {id} --yes"));
    assert!(
        said.contains("removed 3 answers and 1 task.") && said.contains("1 release"),
        "{said}"
    );
    assert_eq!(
        project
            .rows::<String>("SELECT value FROM counted_answers")
            .await,
        ["sporty"]
    );
    assert_eq!(project.count("places WHERE worker_id IS NULL").await, 6);
    assert_eq!(project.json("release list s")[0]["checksum"], checksum);
    project.run("check");
    // Their votes are in the release, so it must still go when one of them asks.
    assert_eq!(
        project.json("worker erase s ann --yes")["withdrawn_releases"],
        json!(["v1"])
    );
}

#[tokio::test]
async fn what_later_changes_rest_on_is_not_undone() {
    let project = Project::with_study(6, "");
    let refused = |id: i64, why: &str| project.refuses(&format!("undo s {id} --yes"), why);
    let features = project.import("features", "image,a\nimg000.png,1\n");
    let later = project.import("features", "image,a,b\nimg000.png,1,2\n");
    refused(features, &format!("Import {later} brought such numbers"));
    let categories = project.import("categories", "image,category\nimg000.png,boot\n");
    let later = project.import("categories", "image,category\nimg000.png,clog\n");
    refused(categories, "the category of \"img000.png\" changed again");
    let attributes = project.import("attributes", "attribute\nflat\n");
    project.run("sample s --question dominance --count 1");
    refused(later, "tasks were drawn");
    refused(attributes, "tasks rest on the vocabulary");
    let submitted = project.import("mturk", &mturk("Submitted"));
    project.import("mturk", &mturk("Rejected"));
    refused(submitted, "MTurk's verdict");
    assert_eq!(project.count("answers").await, 1);
}

#[tokio::test]
async fn a_file_that_repeated_anothers_rows_takes_back_only_its_own() {
    let project = Project::with_study(6, "");
    let first = project.import("votes", VOTES);
    assert!(
        project
            .run("import s votes rows.csv --source simulated")
            .contains("prominent undo \"s\"")
    );
    project.refuses(
        &format!("undo s {first}"),
        "had 3 rows that the study had already",
    );
    let again = project.last_logged()["undo"].clone();
    assert!(
        project
            .run(&format!("undo s {again} --yes"))
            .contains("rows.csv restored 2 worker sources.")
    );
    assert_eq!(project.count("counted_answers").await, 3);
    assert_eq!(project.count("workers WHERE source = 'human'").await, 2);
}

/// A restore moves each counter to just past the newest row that is left.
#[tokio::test]
async fn an_undo_after_a_restore_spares_the_tasks_that_reuse_removed_ids() {
    let project = Project::with_study(8, "");
    let id = project.json("sample s --count 10")["undo"].clone();
    project.run("task remove s --keep 2 --yes");
    project.run("backup all.zip");
    let restored = Project::new();
    restored.run(&format!("restore {}", project.path("all.zip").display()));
    restored.run("sample s --count 5");
    assert_eq!(
        restored.json(&format!("undo s {id} --yes"))["removed"]["tasks"],
        2
    );
    assert_eq!(restored.count("tasks").await, 5);
}

#[tokio::test]
async fn a_pair_that_loses_its_answers_gets_todays_options() {
    let project = Project::with_study(6, "");
    project.import("pairs", "left,right\nimg000.png,img001.png\n");
    let id = project.import("votes", VOTES);
    project.run("study set s --extra-options other");
    let offering = "tasks WHERE 'other' = ANY(options)";
    assert_eq!(project.count(offering).await, 0);
    project.run(&format!("undo s {id} --yes"));
    assert_eq!(project.count(offering).await, 1);
}

#[tokio::test]
async fn an_exclusion_outlives_an_undo() {
    let project = Project::with_study(6, "");
    let id = project.import("votes", VOTES);
    project.run("worker exclude s ann");
    project.run(&format!("undo s {id} --yes"));
    project.import("votes", VOTES);
    assert_eq!(project.count("counted_answers").await, 1);
}
