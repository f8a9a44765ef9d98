//! The ExternalQuestion protocol, against a stand-in for MTurk on loopback.

use std::collections::BTreeMap;
use std::sync::Mutex;

use actix_web::web::{self, Data, Form, Query};
use actix_web::{App, HttpResponse, HttpServer};
use serde_json::json;

use crate::support::browser::Browser;
use crate::support::{Project, Server, Worker, collecting, http};

type Fields = BTreeMap<String, String>;

fn mturk_key(project: &Project) -> String {
    project.json("link s --platform mturk")["key"]
        .as_str()
        .unwrap()
        .to_owned()
}

async fn accept(server: &Server, key: &str, worker: &str) -> Worker {
    let query = json!({ "assignmentId": "A1", "hitId": "H1", "workerId": worker, "turkSubmitTo": "https://www.mturk.com/" });
    Worker::arrive_with(server, key, query).await
}

#[tokio::test]
async fn a_preview_shows_one_fixed_example_and_writes_nothing() {
    let (project, server, _) = collecting(5, "");
    let key = mturk_key(&project);
    let mut pages = Vec::new();
    for hit in ["H1", "H2"] {
        let url = format!(
            "{}/w/{key}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId={hit}",
            server.url
        );
        let response = http().get(url).send().await.unwrap();
        assert!(
            ["set-cookie", "x-frame-options"]
                .iter()
                .all(|name| !response.headers().contains_key(*name))
        );
        pages.push(response.text().await.unwrap());
    }
    assert!(pages[0] == pages[1] && pages[0].contains("/i/"));
    let query = json!({ "assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE", "workerId": "AW", "turkSubmitTo": "https://www.mturk.com" });
    let refused = http()
        .post(format!("{}/api/v1/crowd/{key}/assignments", server.url))
        .json(&query)
        .send()
        .await
        .unwrap();
    assert_eq!(
        (
            refused.status().as_u16(),
            refused.headers()["content-type"].to_str().unwrap()
        ),
        (422, "application/problem+json")
    );
    assert_eq!(
        project.count("workers").await + project.count("assignments").await,
        0
    );
}

#[tokio::test]
async fn an_assignment_id_can_come_back_with_another_worker() {
    let (project, server, _) = collecting(2, "");
    let key = mturk_key(&project);
    let (first, second) = (
        accept(&server, &key, "AFIRST").await,
        accept(&server, &key, "ASECOND").await,
    );
    assert_ne!(first.assignment["token"], second.assignment["token"]);
    assert_eq!(accept(&server, &key, "AFIRST").await.tasks(), first.tasks());
    let receipt = second.answer_all("tall").await;
    assert_eq!(
        receipt["submit"]["url"],
        "https://www.mturk.com/mturk/externalSubmit"
    );

    let elsewhere = format!(
        "{}/w/{key}?assignmentId=A1&workerId=AW&turkSubmitTo=http://localhost",
        server.url
    );
    let refused = http().get(elsewhere).send().await.unwrap();
    assert_eq!(refused.status(), 422);
    assert!(refused.text().await.unwrap().contains("MTurk origins"));
}

/// Frames a HIT and records what is posted back. `localhost` and `127.0.0.1` are different sites.
fn stand_in() -> (String, Data<Mutex<Vec<Fields>>>) {
    let submissions = Data::new(Mutex::new(Vec::<Fields>::new()));
    let shared = submissions.clone();
    let frame = async |query: Query<Fields>| {
        let (src, sandbox) = (query["src"].replace('&', "&amp;"), &query["sandbox"]);
        HttpResponse::Ok().content_type("text/html").body(format!(
            "<iframe src='{src}' sandbox='{sandbox}' width=1100 height=650></iframe>"
        ))
    };
    let submit = async |log: Data<Mutex<Vec<Fields>>>, form: Form<Fields>| {
        log.lock().unwrap().push(form.into_inner());
        "Submitted to the stand-in"
    };
    let server = HttpServer::new(move || {
        App::new()
            .app_data(shared.clone())
            .route("/hit", web::get().to(frame))
            .route("/mturk/externalSubmit", web::post().to(submit))
    });
    let server = server
        .workers(1)
        .disable_signals()
        .bind("127.0.0.1:0")
        .unwrap();
    let origin = format!("http://localhost:{}", server.addrs()[0].port());
    tokio::spawn(server.run());
    (origin, submissions)
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_whole_hit_in_a_cross_site_frame_posts_back_its_assignment_and_code() {
    let (origin, submissions) = stand_in();
    let project = Project::with_study(6, "--judges 2");
    project.run("sample s --count 3");
    let server = project.serve(&format!("--mturk-origin {origin}"));
    let link = format!("{}/w/{}", server.url, mturk_key(&project));
    let browser = Browser::desktop().await;
    let open = async |query: String, sandbox: &str| {
        let hit = [
            ("src", format!("{link}?{query}")),
            ("sandbox", format!("allow-scripts allow-forms {sandbox}")),
        ];
        browser
            .open(
                url::Url::parse_with_params(&format!("{origin}/hit"), hit)
                    .unwrap()
                    .as_str(),
            )
            .await;
        browser.client.enter_frame(0).await.unwrap();
    };

    open(
        "assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H1".into(),
        "allow-same-origin",
    )
    .await;
    browser.find(".images img").await;
    browser.find(".options:disabled").await;
    browser.screenshot("mturk-preview").await;

    // The second frame has no origin and so no storage. The third worker finds no work left.
    for (worker, sandbox, tasks, outcome) in [
        ("AONE", "allow-same-origin", 3, "completed"),
        ("ATWO", "", 3, "completed"),
        ("ALATE", "", 0, "no_work"),
    ] {
        open(
            format!("assignmentId=SAME&hitId=H1&workerId={worker}&turkSubmitTo={origin}"),
            sandbox,
        )
        .await;
        for n in 1..=tasks {
            browser.wait_for_text(&format!("{n} of 3")).await;
            browser.click(".options:enabled [value=tall]").await;
        }
        browser.wait_for_text("Submit HIT").await;
        browser.click("#screen .primary").await;
        crate::support::eventually("the form is posted", async || {
            !submissions.lock().unwrap().is_empty()
        })
        .await;
        let code = project
            .rows::<String>("SELECT code FROM assignments ORDER BY id DESC")
            .await
            .remove(0);
        let posted = submissions.lock().unwrap().pop().unwrap();
        assert_eq!(
            json!(posted),
            json!({ "assignmentId": "SAME", "code": code, "outcome": outcome })
        );
    }
    assert_eq!(
        project.count("counted_answers WHERE value = 'tall'").await,
        6
    );

    // After a failed submit the page can be opened again, in a window of its own, and sent again.
    browser
        .open(&format!(
            "{link}?assignmentId=SAME&hitId=H1&workerId=AONE&turkSubmitTo={origin}"
        ))
        .await;
    browser.find("#code").await;
    browser.click("#screen .primary").await;
    crate::support::eventually("it is posted again", async || {
        !submissions.lock().unwrap().is_empty()
    })
    .await;
    assert_eq!(submissions.lock().unwrap()[0]["outcome"], "completed");
}
