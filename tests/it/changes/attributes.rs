use serde_json::json;

use super::{VOTES, begun};
use crate::support::{Project, Worker, collecting};

#[tokio::test]
async fn a_new_name_reaches_answers_gold_open_batches_and_files() {
    let project = Project::with_study(6, "--attention-checks 1");
    project.import("votes", VOTES);
    project.import("categories", "image,category\nimg000.png,boot\n");
    project.import(
        "dominance",
        "category,first,second,worker,attribute,answer\nboot,tall,shiny,di,tall,no\n",
    );
    project.import(
        "discoveries",
        "left,right,worker,text\nimg000.png,img001.png,di,tall\n",
    );
    project.run("gold add s img004.png img005.png --accept tall");
    project.run("release create s v1");
    let server = project.serve("");
    let worker = Worker::arrive(&server, &project.link_key(), "w").await;
    let before = project.exported();

    project.refuses("attribute rename s tall Shiny", "never merged");
    assert_eq!(project.json("attribute rename s tall high")["answers"], 3);
    for (name, text) in project.exported() {
        match name.as_str() {
            "manifest.json" => {}
            "discoveries.csv" => assert_eq!(text, before[&name]),
            _ => assert_eq!(text, before[&name].replace("tall", "high"), "{name}"),
        }
    }
    // The worker's page still has the old name.
    worker.answer_all("tall").await;
    assert_eq!(
        project.count("counted_answers WHERE value = 'high'").await,
        4
    );
    assert_eq!(
        project
            .json("workers s")
            .as_array()
            .unwrap()
            .last()
            .unwrap()["gold"],
        json!({ "passed": 1, "taken": 1 })
    );
    project.run("check");
    project.run("release build s v1 --out v1");
    assert!(
        std::fs::read_to_string(project.path("v1/votes.csv"))
            .unwrap()
            .contains(",tall,")
    );
}

#[tokio::test]
async fn a_model_follows_the_new_name() {
    let project = Project::with_study(12, "");
    project.import_scores(12);
    let vote = |n: usize| {
        format!(
            "img{:03}.png,img{:03}.png,ann,{}\n",
            n,
            n + 1,
            ["tall", "shiny"][n % 2]
        )
    };
    project.import(
        "votes",
        &format!(
            "left,right,worker,attribute\n{}",
            String::from_iter((0..11).map(vote))
        ),
    );
    project.run("train s");
    let describe = || project.json("describe s img000.png img005.png")["attributes"].to_string();
    let before = describe();
    project.run("attribute rename s sporty speedy");
    assert_eq!(describe(), before.replace("sport", "speed"));
}

#[tokio::test]
async fn an_attribute_goes_with_its_tasks_unless_an_answer_rests_on_it() {
    let (project, server, key) = collecting(3, "--batch 1");
    project.import("votes", VOTES);
    project.import_scores(12);
    project.run("sample s --question presence --attribute formal --count 2");
    project.run("gold add s img010.png img011.png --accept fancy");
    project.refuses(
        "attribute delete s tall",
        "the choice of 2 votes. Retire it",
    );
    project.refuses("attribute delete s fancy", "accepts \"fancy\"");
    assert_eq!(
        project.json("attribute delete s formal --dry-run")["removed"]["tasks"],
        2
    );

    project.run("study set s --gold-tasks 0");
    let worker = Worker::arrive(&server, &key, "w").await;
    project.refuses("attribute delete s formal", "1 task that a worker holds");
    project.lapse_leases().await;
    assert!(
        project
            .run("attribute delete s formal")
            .contains("removed 1 attribute, 2 tasks and 12 imported scores.")
    );
    assert_eq!(worker.answer(&worker.tasks()[0], "formal", 0).await, 422);
    assert_eq!(
        project.count("tasks WHERE 'formal' = ANY (options)").await,
        0
    );

    begun(&server, &key, "v").await;
    project.refuses("attribute delete s rugged", "1 task with answers");
    project.run("check");
}

#[tokio::test]
async fn no_pair_is_left_with_one_option() {
    let project = Project::new();
    project.write_images("images", 4);
    project.run("study create s --images images --folds 1");
    project.import("attributes", "attribute\ntall\nshiny\n");
    project.import(
        "votes",
        "left,right,worker,attribute\nimg000.png,img001.png,ann,tall\n",
    );
    project.run("attribute add s pointy --new-version");
    project.refuses("attribute delete s shiny", "two or more attributes");
    assert_eq!(
        project.count("tasks WHERE cardinality(options) = 2").await,
        1
    );
}
