//! Who can use which route. `access.txt` says who should, apart from the server's own table.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::client::Client;
use crate::support::{Project, Worker};

/// Each includes those before it.
const LEVELS: [&str; 5] = ["anyone", "lead", "viewer", "editor", "owner"];

fn level(name: &str) -> usize {
    LEVELS
        .iter()
        .position(|level| *level == name)
        .unwrap_or_else(|| panic!("{name} is no level"))
}

#[tokio::test]
async fn every_route_admits_exactly_those_it_should() {
    let lines = include_str!("access.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut expected: BTreeMap<&str, &str> = lines
        .map(|line| line.split_once(' ').unwrap())
        .map(|(who, route)| (route.trim(), who))
        .collect();

    let project = Project::with_study(4, "");
    project.run("sample s --count 2");
    let (server, key) = (project.serve(""), project.link_key());
    let admin = Client::administrator(&project, &server);
    let worker = Worker::arrive(&server, &key, "w1").await;
    let outsider = Client::lead(&project, &server, "outsider");
    outsider
        .ok("POST /studies", json!({ "name": "theirs" }))
        .await;
    let mut people = vec![
        ("a stranger", "anyone", Client::stranger(&server)),
        (
            "a worker",
            "anyone",
            Client::with_token(&server, &worker.assignment["token"]),
        ),
        ("another study's owner", "lead", outsider),
    ];
    for role in ["viewer", "editor", "owner"] {
        let member = Client::lead(&project, &server, role);
        member
            .ok(
                "POST /account/memberships",
                json!({ "invitation": admin.invite(role).await }),
            )
            .await;
        people.push((role, role, member));
    }

    let endpoints = prominent::web::endpoints()
        .into_iter()
        .filter(|endpoint| endpoint.method != "OPTIONS");
    let mut routes: Vec<String> = endpoints
        .map(|endpoint| format!("{} {}", endpoint.method, endpoint.path))
        .collect();
    routes.sort_by_key(|route| route == "DELETE /api/v1/session");
    for route in routes {
        let needed = expected
            .remove(route.as_str())
            .unwrap_or_else(|| panic!("access.txt does not say who may use {route}"));
        let concrete = route
            .replace("{study}", "s")
            .replace("{worker}", "w1")
            .replace("{key}", &key)
            .replace("{id}", "1")
            .replace(['{', '}'], "");
        let is_api = route.contains("/api/");
        for (who, held, client) in &people {
            // No route takes this body, so those who are admitted change next to nothing.
            let response = client.request(&concrete).json("").send().await.unwrap();
            let status = response.status().as_u16();
            assert!(
                !route.contains("/crowd") || !response.headers().contains_key("set-cookie"),
                "{route}"
            );
            let to_sign_in = response
                .headers()
                .get("location")
                .is_some_and(|to| to.as_bytes().starts_with(b"/sign-in?"));
            let body = response.text().await.unwrap();
            let refusal = match status {
                303 if to_sign_in => "anyone",
                401 if is_api && !route.contains("/crowd/") => "anyone",
                404 if body.contains("You have no study named") => "lead",
                403 => "role",
                _ => "none",
            };
            let wanted = match level(held) {
                held if held >= level(needed) => "none",
                0 | 1 => held,
                _ => "role",
            };
            assert!(
                refusal == wanted && status < 500,
                "{route} gave {who} {status}: {body}"
            );
        }
    }
    assert!(
        expected.is_empty(),
        "the server has no {:?}",
        expected.keys()
    );
}

#[tokio::test]
async fn one_studys_ids_are_of_no_use_in_another() {
    let project = Project::with_study(4, "");
    project.run("sample s --count 2");
    let server = project.serve("");
    let admin = Client::administrator(&project, &server);
    let worker = Worker::arrive(&server, &project.link_key(), "w1").await;
    worker
        .post(
            "reports",
            json!({ "task": worker.tasks()[0]["id"], "reason": "broken" }),
        )
        .await;
    let gold = json!({ "purpose": "gold", "question": "prominence", "images": ["img000.png", "img001.png"], "accepted": ["tall"] });
    let gold = admin.ok("POST /studies/s/examples", gold).await["task"].clone();
    let invitation = admin
        .ok("POST /studies/s/invitations", json!({ "role": "viewer" }))
        .await["id"]
        .clone();
    let run = admin
        .ok("POST /studies/s/runs", json!({ "kind": "train" }))
        .await[0]["id"]
        .clone();
    let report = admin.get("/studies/s/image-reports").await["items"][0]["id"]
        .as_i64()
        .unwrap();
    let pseudonym = admin.get("/studies/s/workers/w1").await["pseudonym"]
        .as_str()
        .unwrap()
        .to_owned();

    let outsider = Client::lead(&project, &server, "outsider");
    outsider
        .ok("POST /studies", json!({ "name": "theirs" }))
        .await;
    for route in [
        format!("DELETE examples/{gold}?purpose=gold"),
        format!("DELETE invitations/{invitation}"),
        format!("DELETE image-reports/{report}"),
        format!("GET runs/{run}"),
        format!("GET runs/{run}/result"),
        format!("POST runs/{run}/cancellation"),
        format!("GET workers/{pseudonym}/answers"),
        format!("PUT workers/{pseudonym}/exclusion"),
    ] {
        assert_eq!(
            outsider
                .status(&route.replace(' ', " /studies/theirs/"), json!({}))
                .await,
            404,
            "{route}"
        );
        assert_ne!(
            admin
                .status(&route.replace(' ', " /studies/s/"), json!({}))
                .await,
            404,
            "{route}"
        );
    }
}

#[tokio::test]
async fn the_openapi_document_has_every_api_route_and_no_dangling_reference() {
    let project = Project::new();
    let server = project.serve("");
    let document = Client::stranger(&server).get("/openapi.json").await;
    for endpoint in prominent::web::endpoints() {
        if endpoint.path.starts_with("/api/") && !endpoint.path.contains("/crowd/") {
            assert_ne!(
                document["paths"][endpoint.path][endpoint.method.as_str().to_lowercase()],
                Value::Null,
                "{}",
                endpoint.path
            );
        }
    }
    assert_eq!(
        document["components"]["schemas"]["Role"]["enum"],
        json!(["viewer", "editor", "owner"])
    );
    let text = document.to_string();
    for reference in text.split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}
