//! Setting a study up and running it, through the API.

use serde_json::{Value, json};

use super::client::{Client, succeeded, zip_of};
use crate::support::{Project, Worker};

fn column(page: &Value, name: &str) -> Vec<Value> {
    page["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item[name].clone())
        .collect()
}

#[tokio::test]
async fn uploads_take_files_and_zips_and_name_what_they_skip() {
    let project = Project::new();
    project.write_images("made", 3);
    let image = |n: usize| std::fs::read(project.path(format!("made/img00{n}.png"))).unwrap();
    let server = project.serve("");
    let lead = Client::administrator(&project, &server);
    lead.ok("POST /studies", json!({ "name": "s" })).await;

    let archive = zip_of(&[
        ("photos/boots/a.png", image(0)),
        ("photos/../../../outside.png", image(1)),
        ("photos/broken.jpg", b"not an image".to_vec()),
        ("photos/notes.txt", Vec::new()),
        ("__MACOSX/photos/._a.png", Vec::new()),
    ]);
    let files: [(&str, &[u8]); 2] = [("photos.ZIP", &archive), ("loose.png", &image(2))];
    let first = succeeded("upload", lead.upload("/studies/s/images", &files).await).await;
    assert_eq!(
        (&first["added"], &first["skipped"][0]["name"]),
        (&json!(2), &json!("broken.jpg"))
    );
    assert_eq!(
        column(&lead.get("/studies/s/images").await, "name"),
        ["boots/a.png", "loose.png"]
    );
    assert_eq!(
        succeeded("again", lead.upload("/studies/s/images", &files).await).await["added"],
        0
    );

    for (name, bytes, status) in [
        ("loose.png", image(0), 409),
        ("cut.zip", archive[..archive.len() / 2].to_vec(), 422),
    ] {
        let response = lead.upload("/studies/s/images", &[(name, &bytes)]).await;
        assert_eq!(response.status(), status);
        assert!(response.text().await.unwrap().contains(name));
    }
    let page = lead.get("/studies/s/images?limit=1").await;
    assert_eq!((&page["total"], &page["next"]), (&json!(2), &json!(1)));
    let left_behind = std::fs::read_dir(project.path("data"))
        .unwrap()
        .flatten()
        .map(|entry| entry.file_name());
    assert!(
        left_behind
            .into_iter()
            .all(|name| !name.to_string_lossy().starts_with("upload-"))
    );
}

#[tokio::test]
async fn pairs_are_filtered_by_how_their_judges_split() {
    let project = Project::with_study(8, "--judges 4");
    project.run("sample s --count 5");
    let (server, key) = (project.serve(""), project.link_key());
    let lead = Client::administrator(&project, &server);
    let tasks = lead.get("/studies/s/tasks").await;
    let votes = [
        "tall tall tall tall",
        "tall tall shiny shiny",
        "shiny shiny tall fancy",
        "fancy fancy fancy tall",
        "tall tall",
    ];
    for judge in 0..4 {
        let worker = Worker::arrive(&server, &key, &format!("w{judge}")).await;
        for task in worker.tasks() {
            let same = |images: &Value| {
                (0..2).all(|side| {
                    task["images"]
                        .as_array()
                        .unwrap()
                        .contains(&images[side]["url"])
                })
            };
            if let Some(vote) = votes[column(&tasks, "images").iter().position(same).unwrap()]
                .split(' ')
                .nth(judge)
            {
                worker.answer(&task, vote, 0).await;
            }
        }
    }
    for (query, wanted) in [
        ("split=unanimous", &[0][..]),
        ("split=tied", &[1]),
        ("split=disputed", &[1, 2]),
        ("attribute=Tall", &[0, 1, 4]),
        ("attribute=shiny&split=tied", &[1]),
        ("attribute=&split=&offset=3", &[3, 4]),
    ] {
        let wanted: Vec<Value> = wanted
            .iter()
            .map(|&n| tasks["items"][n]["id"].clone())
            .collect();
        assert_eq!(
            column(&lead.get(&format!("/studies/s/tasks?{query}")).await, "id"),
            wanted,
            "{query}"
        );
    }
    assert_eq!(
        lead.get("/studies/s/tasks").await["items"][2]["ranking"],
        json!([{ "answer": "shiny", "votes": 2, "rank": 1 }, { "answer": "fancy", "votes": 1, "rank": 2 }, { "answer": "tall", "votes": 1, "rank": 2 }])
    );

    let foretold = lead.get("/studies/s/workers/w3").await["if_excluded"][0]["without"].clone();
    lead.ok("PUT /studies/s/workers/w3/exclusion", json!({}))
        .await;
    let after = lead.get("/studies/s/agreement").await;
    assert_eq!(
        (&after["votes"], &after["krippendorff_alpha"]),
        (&json!(14), &foretold["krippendorff_alpha"])
    );
    assert_eq!(
        column(&lead.get("/studies/s/workers/w3/answers").await, "counted"),
        [false; 4]
    );
}

#[tokio::test]
async fn progress_counts_leases_drop_out_and_spend_and_closing_lets_a_batch_finish() {
    let project = Project::with_study(6, "--batch 4");
    project.run("sample s --count 4");
    let (server, key) = (project.serve(""), project.link_key());
    let lead = Client::administrator(&project, &server);
    let study = lead
        .ok(
            "PATCH /studies/s/settings",
            json!({ "pay": { "batch_cents": 50, "fee_percent": 20 } }),
        )
        .await;
    assert_eq!(study["settings"]["batch"], 4);
    assert_eq!(
        lead.status(
            "PATCH /studies/s/settings",
            json!({ "noun": "shoe", "batch": "many" })
        )
        .await,
        422
    );
    assert_eq!(lead.get("/studies/s").await["settings"], study["settings"]);

    Worker::arrive(&server, &key, "leaves").await;
    project
        .rows::<i64>("UPDATE assignments SET expires_at = now() RETURNING id")
        .await;
    Worker::arrive(&server, &key, "finishes")
        .await
        .answer_all("tall")
        .await;
    let busy = Worker::arrive(&server, &key, "busy").await;
    busy.answer(&busy.tasks()[0], "tall", 0).await;

    let progress = lead.get("/studies/s/progress").await;
    assert_eq!(
        (&progress["drop_out"], &progress["spent_cents"]),
        (&json!(0.5), &json!(60))
    );
    assert_eq!(
        (
            &progress["remaining"]["answers"],
            &progress["remaining"]["cost_cents"]
        ),
        (&json!(23), &json!(360))
    );
    let [lease] = &progress["open_leases"].as_array().unwrap()[..] else {
        panic!("{progress}")
    };
    assert_eq!(
        (&lease["worker"], &lease["answered"], &lease["total"]),
        (&json!("busy"), &json!(1), &json!(4))
    );
    assert_eq!(
        progress["timeline"].as_array().unwrap().last().unwrap()["answers"],
        5
    );
    assert!(progress["seconds_to_finish"].as_f64().unwrap() > 0.0);

    for state in ["closed", "archived"] {
        lead.ok("PUT /studies/s/state", json!({ "state": state }))
            .await;
        assert_eq!(
            Worker::arrive(&server, &key, state).await.state(),
            "complete"
        );
    }
    busy.answer_all("tall").await;
    assert_eq!(project.count("counted_answers").await, 8);
}

#[tokio::test]
async fn a_clone_has_the_set_up_and_none_of_the_answers() {
    let project = Project::with_study(6, "--batch 3");
    project.run("sample s --count 5");
    project.run("sample s --count 10 --question comparison");
    let server = project.serve("");
    let lead = Client::administrator(&project, &server);
    let images = &lead.get("/studies/s/tasks").await["items"][0]["images"];
    let gold = json!({ "purpose": "gold", "question": "prominence", "images": [images[0]["name"], images[1]["name"]], "accepted": ["tall"] });
    lead.ok("POST /studies/s/examples", gold).await;
    Worker::arrive(&server, &project.link_key(), "w")
        .await
        .answer_all("tall")
        .await;

    lead.ok(
        "POST /studies/s/clones",
        json!({ "name": "again", "tasks": true }),
    )
    .await;
    lead.ok("POST /studies/s/clones", json!({ "name": "fresh" }))
        .await;
    for (list, field) in [
        ("images", "url"),
        ("attributes", "name"),
        ("examples?purpose=gold", "images"),
        ("examples?purpose=gold", "accepted"),
    ] {
        let of =
            async |study: &str| column(&lead.get(&format!("/studies/{study}/{list}")).await, field);
        assert_eq!(
            [of("again").await, of("fresh").await],
            [of("s").await, of("s").await],
            "{list}"
        );
    }
    for field in ["images", "attributes", "judges"] {
        let of = async |study: &str| {
            column(
                &lead
                    .get(&format!("/studies/{study}/tasks?question=comparison"))
                    .await,
                field,
            )
        };
        assert_eq!(of("again").await, of("s").await);
    }
    assert_eq!(
        lead.get("/studies/again/progress").await["remaining"]["answers"],
        5 * 7 + 10 * 5
    );
    assert_eq!(
        lead.get("/studies/fresh/progress").await["remaining"]["answers"],
        0
    );
    assert_eq!(lead.get("/studies/again").await["settings"]["batch"], 3);
    assert_eq!(
        lead.status("POST /studies/s/clones", json!({ "name": "again" }))
            .await,
        409
    );
}
