//! Connect, SONA, other panels, personal links and the pay list.

use std::collections::HashMap;
use std::sync::Mutex;

use actix_web::web::{self, Data, Query};
use actix_web::{App, HttpResponse, HttpServer};
use serde_json::json;

use crate::support::{Project, Worker, collecting, eventually, http};

fn key(project: &Project, flags: &str) -> String {
    project.json(&format!("link s {flags}"))["key"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[tokio::test]
async fn a_panel_gets_its_workers_back_by_how_they_ended() {
    let (project, server, _) = collecting(2, "");
    let connect = key(
        &project,
        "--platform connect --code DONE --redirect https://connect.example/done?c={code}&p={worker}",
    );
    // Its assignmentId has MTurk's name, and must not be taken for MTurk's.
    let query = json!({ "participantId": "a&b", "assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE" });
    let receipt = Worker::arrive_with(&server, &connect, query)
        .await
        .answer_all("tall")
        .await;
    assert_eq!(
        receipt,
        json!({ "code": "DONE", "outcome": "completed", "submit": null, "redirect_url": "https://connect.example/done?c=DONE&p=a%26b" })
    );

    project.write("consent.txt", "May we?");
    project.run("study set s --consent consent.txt");
    for (flags, redirect) in [
        ("", json!(null)),
        (
            "--redirect no_consent=https://panel.example/out",
            json!("https://panel.example/out"),
        ),
    ] {
        let panel = key(
            &project,
            &format!(
                "--platform panel --id-parameter rid --code PAID --redirect https://panel.example/paid {flags}"
            ),
        );
        let mut worker = Worker::arrive_with(&server, &panel, json!({ "rid": 17 })).await;
        worker
            .step("consent", json!({ "agree": false, "version": 1 }))
            .await;
        assert_eq!(worker.assignment["receipt"]["redirect_url"], redirect);
        assert_ne!(worker.assignment["receipt"]["code"], "PAID");
    }
    project.refuses(
        "link s --platform panel --redirect javascript:alert(1)",
        "not a web address",
    );
}

#[tokio::test]
async fn an_address_without_a_real_id_makes_none_up() {
    let (project, server, _) = collecting(1, "");
    for platform in ["prolific", "connect", "sona", "panel"] {
        let link = project.json(&format!("link s --platform {platform}"));
        let page = http()
            .get(link["url"].as_str().unwrap())
            .send()
            .await
            .unwrap();
        assert_eq!(page.status(), 422, "{platform}");
        let start = http().post(format!(
            "{}/api/v1/crowd/{}/assignments",
            server.url,
            link["key"].as_str().unwrap()
        ));
        assert_eq!(start.json(&json!({})).send().await.unwrap().status(), 422);
    }
    assert_eq!(project.count("workers").await, 0);
}

#[tokio::test]
async fn a_personal_link_is_one_person_and_any_link_can_be_revoked() {
    let (project, server, open) = collecting(4, "--batch 2");
    let personal = key(&project, "--invite ann");
    let ann = Worker::arrive_with(&server, &personal, json!({})).await;
    assert_eq!(
        Worker::arrive(&server, &personal, "bo").await.assignment["token"],
        ann.assignment["token"]
    );
    let namesake = Worker::arrive(&server, &open, "ann").await;
    assert_eq!(project.count("workers").await, 2);

    for link in [&personal, &open] {
        project.run(&format!("link s --revoke {link}"));
        assert_eq!(
            http()
                .get(format!("{}/w/{link}?worker=x", server.url))
                .send()
                .await
                .unwrap()
                .status(),
            410
        );
    }
    for (worker, link) in [(ann, &personal), (namesake, &open)] {
        worker.answer_all("tall").await;
        assert_eq!(
            worker
                .post(&format!("{link}/assignments"), json!({ "worker": "x" }))
                .await
                .0,
            403
        );
    }
    assert_ne!(project.link_key(), open);
}

/// How many calls came, and whom they credited.
type Calls = Mutex<(u32, Vec<String>)>;

/// Fails its first six calls, refuses the survey code 13, and lists those that it has credited.
fn sona() -> (String, Data<Calls>) {
    let state = Data::new(Mutex::new((0, Vec::new())));
    let credit = async |state: Data<Calls>, query: Query<HashMap<String, String>>| {
        let (calls, credited) = &mut *state.lock().unwrap();
        *calls += 1;
        if *calls <= 6 {
            return HttpResponse::BadGateway().finish();
        }
        if query["credit_token"] != "hush" || query["survey_code"] == "13" {
            return HttpResponse::Ok().body("<R><a:Errors><b:string>Invalid survey code for hush.</b:string></a:Errors><a:Result i:nil=\"true\"/></R>");
        }
        credited.push(query["survey_code"].clone());
        HttpResponse::Ok().body("<R><a:Errors i:nil=\"true\"/><a:Result><a:credit_status>G</a:credit_status></a:Result></R>")
    };
    let shared = state.clone();
    let server = HttpServer::new(move || {
        App::new().app_data(shared.clone()).route(
            "/services/SonaAPI.svc/WebstudyCredit",
            web::get().to(credit),
        )
    });
    let server = server
        .workers(1)
        .disable_signals()
        .bind("127.0.0.1:0")
        .unwrap();
    let origin = format!("http://{}", server.addrs()[0]);
    tokio::spawn(server.run());
    (origin, state)
}

#[tokio::test]
async fn sona_credit_is_granted_by_the_server_through_an_outage() {
    let (origin, state) = sona();
    let mut project = Project::with_study(4, "");
    project.run("sample s --count 1");
    project.env = vec![(
        "SONA_CREDIT_URL",
        format!(
            "{origin}/services/SonaAPI.svc/WebstudyCredit?experiment_id=1&credit_token=hush&survey_code=XXXX"
        ),
    )];
    project.refuses("link s --platform sona --credit", "PROMINENT_SONA_ORIGINS");
    project.env.extend([
        ("PROMINENT_SONA_ORIGINS", origin),
        ("PROMINENT_POLL_SECONDS", "1".into()),
    ]);
    let (link, server) = (key(&project, "--platform sona --credit"), project.serve(""));
    for code in ["42", "13"] {
        let receipt = Worker::arrive_with(&server, &link, json!({ "survey_code": code }))
            .await
            .answer_all("tall")
            .await;
        assert!(!receipt.to_string().contains("hush"));
    }
    eventually("both have a result", async || {
        project
            .count("assignments WHERE credit_result IS NOT NULL")
            .await
            == 2
    })
    .await;
    assert_eq!(state.lock().unwrap().1, ["42"]);
    let list = project.json("pay-list s");
    assert_eq!(
        [&list[0]["credit"], &list[1]["credit"]],
        ["granted", "refused: Invalid survey code for …."]
    );
}

#[tokio::test]
async fn the_pay_list_credits_all_work_whether_or_not_it_counts() {
    let (project, server, key) = collecting(4, "--batch 2 --reward 0.45");
    for _ in 0..3 {
        Worker::arrive(&server, &key, "=ann")
            .await
            .answer_all("tall")
            .await;
    }
    project.run("worker exclude s =ann");
    let list = project.run("pay-list s");
    let row: Vec<&str> = list.lines().nth(1).unwrap().split(',').collect();
    assert_eq!(
        [row[1], row[3], row[4], row[5], row[7], row[11]],
        ["'=ann", "2", "1", "4", "0.90", "true"]
    );
}
