//! Changing attributes while a study runs.

use serde_json::json;

use crate::support::{Worker, collecting, http};

#[tokio::test]
async fn pairs_that_were_shown_keep_their_options() {
    let (project, server, key) = collecting(2, "--batch 1 --judges 2");
    project.run("attribute add s pointy");
    Worker::arrive(&server, &key, "a")
        .await
        .answer_all("tall")
        .await;
    for change in ["attribute add s open", "attribute retire s tall"] {
        project.refuses(change, "--new-version");
        project.run(&format!("{change} --new-version"));
    }
    for (has_tall, has_open) in [(200, 422), (422, 200)] {
        let worker = Worker::arrive(&server, &key, "b").await;
        let task = &worker.tasks()[0];
        assert_eq!(worker.answer(task, "pointy", 0).await, 200);
        assert_eq!(
            (
                worker.answer(task, "tall", 1).await,
                worker.answer(task, "open", 2).await
            ),
            (has_tall, has_open)
        );
    }
    assert_eq!(
        project.count("counted_answers WHERE value = 'tall'").await,
        2
    );
}

#[tokio::test]
async fn rewording_an_answered_attribute_needs_the_leads_word_and_is_logged() {
    let (project, server, key) = collecting(1, "");
    project.run("attribute edit s tall --help-line 'How high it reaches' --examples img000.png");
    Worker::arrive(&server, &key, "a")
        .await
        .answer_all("tall")
        .await;
    project.refuses("attribute edit s tall --label high", "--same-meaning");
    project.refuses(
        "attribute edit s tall --label Shiny --same-meaning",
        "Another attribute",
    );
    project.refuses(
        "attribute edit s tal --label high",
        "Did you mean \"tall\"?",
    );
    project.run("attribute edit s tall --label <i>high --same-meaning");

    let options = Worker::arrive(&server, &key, "b").await.tasks()[0]["options"].clone();
    assert!(
        options
            .as_array()
            .unwrap()
            .contains(&json!({ "id": "tall", "label": "<i>high", "help": "How high it reaches" }))
    );
    let page = http()
        .get(format!("{}/w/{key}?worker=b", server.url))
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    assert!(page.contains("<img src=\"/i/") && !page.contains("<i>"));
    let last = project
        .json("log s")
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone();
    assert_eq!(
        (
            &last["detail"]["before"]["label"],
            &last["detail"]["earlier_answers"]
        ),
        (&json!("tall"), &json!(1))
    );
}

#[tokio::test]
async fn a_retired_attribute_is_no_longer_asked_about() {
    let (project, ..) = collecting(1, "");
    project.run("sample s --question presence --count 20");
    for (change, places) in [("retire", 90), ("restore", 100)] {
        project.run(&format!("attribute {change} s tall"));
        assert_eq!(
            project.count("places WHERE question = 'presence'").await,
            places
        );
    }
}
