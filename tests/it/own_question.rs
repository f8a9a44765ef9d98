//! The lead's own prompts, extra options, language and texts.

use serde_json::{Value, json};

use crate::support::{Project, Worker, collecting, http};

fn column(table: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let at = reader
        .headers()
        .unwrap()
        .iter()
        .position(|header| header == name)
        .unwrap();
    reader
        .records()
        .map(|row| row.unwrap()[at].to_owned())
        .collect()
}

fn option_ids(task: &Value) -> Vec<&str> {
    task["options"]
        .as_array()
        .unwrap()
        .iter()
        .map(|option| option["id"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn an_answer_records_the_wording_that_its_batch_began_with() {
    const USUAL: &str = "Which difference do you notice first?";
    let (project, server, key) = collecting(1, "--noun shoe");
    let mut early = Worker::arrive(&server, &key, "early").await;
    project.run("study set s --prompt 'prominence=A draft that nobody sees'");
    project.run("study set s --prompt 'prominence==What sets each {noun} apart?'");
    let later = Worker::arrive(&server, &key, "later").await;
    early.reload().await;
    assert_eq!(
        [&early.tasks()[0]["prompt"], &later.tasks()[0]["prompt"]],
        [USUAL, "=What sets each shoe apart?"]
    );
    early.answer_all("tall").await;
    later.answer_all("shiny").await;
    project.run("study set s --prompt prominence=");
    Worker::arrive(&server, &key, "last")
        .await
        .answer_all("tall")
        .await;
    project.import(
        "votes",
        "left,right,worker,attribute\nimg010.png,img011.png,ann,tall\n",
    );

    let votes = &project.exported()["votes.csv"];
    assert_eq!(
        column(votes, "prompt"),
        [USUAL, "'=What sets each shoe apart?", USUAL, ""]
    );
    assert_eq!(column(votes, "prompt_version"), ["1", "2", "1", ""]);
    assert!(project.run("agreement s").contains("2 different wordings"));
    project.run("release create s v1");
    project.run("release build s v1 --out v1");
    let card = std::fs::read_to_string(project.path("v1/README.md")).unwrap();
    assert!(
        card.contains("| prominence | 2 | =What sets each shoe apart? | 1 |")
            && !card.contains("is the question of Chen"),
        "{card}"
    );
    assert_eq!(
        project.json("import s votes v1/votes.csv")["layout"]["ignored_columns"],
        json!([])
    );
}

#[tokio::test]
async fn a_prompt_and_a_language_are_checked() {
    let project = Project::with_study(
        4,
        "--language pt_br --prompt 'presence=Ist das {attribute}?'",
    );
    assert_eq!(
        project.json("study show s")["settings"]["language"],
        "pt-BR"
    );
    project.refuses(
        "study set s --language klingonese",
        "such as en, de or pt-BR",
    );
    project.refuses(
        "study set s --prompt 'comparison=Which one?'",
        "Put {attribute} in it",
    );
    project.refuses(
        "study set s --prompt 'dominance=Is it {attribute}?'",
        "Leave {attribute} out",
    );
    project.run("sample s --question presence --attribute tall --count 1");
    let server = project.serve("");
    assert_eq!(
        Worker::arrive(&server, &project.link_key(), "w")
            .await
            .tasks()[0]["prompt"],
        "Ist das tall?"
    );

    // The first release refuses settings that it does not know.
    project.run("study set s --language en --prompt presence=");
    assert_eq!(
        project
            .count("studies WHERE settings ?| '{language, prompts, extra_options}'")
            .await,
        0
    );
}

#[tokio::test]
async fn extra_options_come_last_and_count_as_votes_but_are_not_ranked() {
    let (project, server, key) = collecting(1, "");
    let before = Worker::arrive(&server, &key, "before").await;
    project.run("sample s --count 1");
    project.run("study set s --extra-options other,no-difference");
    assert_eq!(before.answer(&before.tasks()[0], "other", 0).await, 422);
    for (n, answer) in [
        "no-difference",
        "no-difference",
        "no-difference",
        "other",
        "tall",
        "tall",
        "shiny",
    ]
    .into_iter()
    .enumerate()
    {
        let worker = Worker::arrive(&server, &key, &format!("w{n}")).await;
        let task = worker
            .tasks()
            .into_iter()
            .find(|task| option_ids(task).len() == 12)
            .unwrap();
        assert_eq!(option_ids(&task)[10..], ["no-difference", "other"]);
        assert_eq!(worker.answer(&task, answer, 0).await, 200);
    }
    assert_eq!(
        project.json("study show s")["progress"][0]["complete_tasks"],
        1
    );
    let agreement = project.json("agreement s");
    assert_eq!(
        (
            &agreement["votes"],
            agreement["options"].as_array().unwrap().len()
        ),
        (&json!(7), 12)
    );
    assert_eq!(
        agreement["extra_options"][0],
        json!({ "option": "no-difference", "votes": 3, "offered": 7, "share": 3.0 / 7.0 })
    );

    let files = project.exported();
    assert_eq!(
        column(&files["ground_truth.csv"], "attribute"),
        ["tall", "shiny"]
    );
    assert_eq!(column(&files["soft_labels.csv"], "label"), [""]);
    assert_eq!(
        column(&files["soft_labels.csv"], "share_other")[0]
            .parse::<f64>()
            .unwrap(),
        1.0 / 7.0
    );
    assert_eq!(column(&files["votes.csv"], "option_set"), ["2"; 7]);
    assert_eq!(column(&files["attributes.csv"], "attribute").len(), 10);

    // Its votes keep their meaning once it is no longer offered.
    project.run("study set s --extra-options none");
    project.refuses(
        "attribute add s Other --new-version",
        "could not be told from the extra option",
    );
    project.refuses(
        "attribute rename s tall 'no difference'",
        "could not be told",
    );
    assert_eq!(project.json("import s votes out/votes.csv")["unchanged"], 7);
    assert_eq!(
        project.exported()["soft_labels.csv"],
        files["soft_labels.csv"]
    );
}

#[tokio::test]
async fn votes_for_extra_options_change_nothing_in_a_model() {
    let project = Project::with_study(14, "");
    project.import_scores(14);
    let votes = |pairs: std::ops::Range<usize>, worker: &str, answers: [&str; 2]| {
        let vote = |n: usize| {
            format!(
                "img{:03}.png,img{:03}.png,{worker},{}\n",
                n,
                n + 1,
                answers[n % 2]
            )
        };
        format!(
            "left,right,worker,attribute\n{}",
            String::from_iter(pairs.map(vote))
        )
    };
    project.write("extra.csv", votes(0..13, "bo", ["No difference", "other"]));
    project.refuses(
        "import s votes extra.csv",
        "first give the study the extra option",
    );
    project.run("study set s --extra-options no-difference,other");
    project.import("votes", &votes(0..11, "ann", ["tall", "shiny"]));
    let before = project.json("train s");
    project.run("import s votes extra.csv");
    let after = project.json("train s");
    assert_eq!(
        after["setup"]["input_hash"].as_str().unwrap(),
        before["setup"]["input_hash"]
    );
    assert_eq!(after["file"].as_str().unwrap(), before["file"]);
    assert!(after["setup"]["notes"].to_string().contains("13 votes"));
}

#[tokio::test]
async fn many_votes_for_other_say_that_the_vocabulary_is_lacking() {
    let project = Project::with_study(2, "--extra-options other");
    let votes = |workers: std::ops::Range<usize>, answer: &str| {
        let rows = workers.map(|n| format!("img000.png,img001.png,w{n},{answer}\n"));
        project.import(
            "votes",
            &format!("left,right,worker,attribute\n{}", String::from_iter(rows)),
        );
        project
            .run("agreement s")
            .contains("the vocabulary may lack")
    };
    assert_eq!(
        [
            votes(0..3, "other"),
            votes(3..30, "tall"),
            votes(30..31, "tall")
        ],
        [false, true, false]
    );
}

#[tokio::test]
async fn an_attribute_named_other_stays_an_attribute() {
    let project = Project::with_study(2, "");
    project.run("attribute add s other");
    project.import(
        "votes",
        "left,right,worker,attribute\nimg000.png,img001.png,ann,other\n",
    );
    assert_eq!(
        column(&project.exported()["ground_truth.csv"], "attribute"),
        ["other"]
    );
    assert_eq!(project.json("agreement s")["extra_options"], json!([]));
    project.refuses(
        "study set s --extra-options other",
        "Give the attribute another name",
    );
}

/// Makes a study's rows as the first release would, and lets the next command upgrade them.
#[tokio::test]
async fn texts_and_answers_from_the_first_release_read_as_they_did() {
    let project = Project::new();
    project
        .execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        .await;
    let db = store::Db::new(&project.database_url()).unwrap();
    let migrating = tokio::task::spawn_blocking(move || {
        store::migrations::apply(&db, |version| version <= "0013")
    });
    migrating.await.unwrap().unwrap();
    project
        .execute(
            r##"INSERT INTO studies (name, folds, settings) VALUES ('s', 1, '{"noun": "boot", "instructions": "# of pairs: 20\r\n*not* _so_"}');
            INSERT INTO images (study_id, name, original, display, width, height, fold) VALUES (1, 'a', 'a', 'a', 1, 1, 0);
            INSERT INTO attributes (study_id, name, label) VALUES (1, 'tall', 'tall');
            INSERT INTO tasks (study_id, question, left_image, attribute_id, options, judges) VALUES (1, 'presence', 1, 1, '{yes,no}', 2);
            INSERT INTO links (study_id, platform, key) VALUES (1, 'direct', 'key');
            INSERT INTO workers (study_id, platform, external_id) VALUES (1, 'direct', 'v'), (1, 'direct', 'w');
            INSERT INTO assignments (link_id, worker_id, token, leased_at) VALUES (1, 1, 'v', '2020-01-01'), (1, 2, 'w', '2020-01-03');
            INSERT INTO audit_log (study_id, actor, action, detail, at) VALUES (1, 'admin', 'study.settings', '{"noun": "boot"}', '2020-01-02');
            INSERT INTO showings SELECT id, 0, 1, 'work', false, '{yes,no}' FROM assignments;
            SELECT record_answer(token, 0, 'yes', 0, 900) FROM assignments ORDER BY id;"##,
        )
        .await;
    // The noun that the first worker saw is not known.
    assert_eq!(
        column(&project.exported()["presence.csv"], "prompt"),
        ["", "Does “{attribute}” describe this boot?"]
    );

    let server = project.serve("");
    let page = async |study: &str| {
        let link = project.json(&format!("link {study}"));
        http()
            .get(format!(
                "{}/w/{}",
                server.url,
                link["key"].as_str().unwrap()
            ))
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    };
    project.run("study set s --batch 5");
    project.run("study clone s copy");
    for study in ["s", "copy"] {
        assert!(
            page(study)
                .await
                .contains("<p># of pairs: 20\r<br />\n*not* _so_</p>")
        );
    }
    project.write("new.md", "# of pairs: 20\n*now*");
    project.run("study set s --instructions new.md");
    assert!(
        page("s")
            .await
            .contains("<h2>of pairs: 20</h2>\n<p><em>now</em></p>")
    );
}
