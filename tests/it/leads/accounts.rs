use serde_json::{Value, json};

use super::client::Client;
use crate::support::{self, Project, Server};

const PASSWORD: &str = "several plain words";

async fn follow(server: &Server, link: &Value) -> Client {
    Client::from_sign_in(
        server,
        support::http()
            .get(link.as_str().unwrap())
            .send()
            .await
            .unwrap(),
    )
    .await
}

async fn sign_in(server: &Server, name: &str, password: &str) -> reqwest::Response {
    Client::stranger(server)
        .send(
            "POST /session",
            json!({ "name": name, "password": password }),
        )
        .await
}

#[tokio::test]
async fn the_first_start_prints_a_link_that_works_once_and_there_is_no_default_password() {
    let project = Project::new();
    let server = project.serve("");
    for guess in ["", "admin"] {
        assert_eq!(sign_in(&server, "admin", guess).await.status(), 401);
    }
    let link = &server.announcement["sign_in"];
    let admin = follow(&server, link).await;
    assert_eq!(admin.get("/account").await["administrator"], true);
    let again = support::http()
        .get(link.as_str().unwrap())
        .send()
        .await
        .unwrap();
    assert_eq!(again.status(), 404);
    assert!(
        again
            .text()
            .await
            .unwrap()
            .contains("prominent account link")
    );

    assert_eq!(
        admin
            .status("PUT /account/password", json!({ "password": "short" }))
            .await,
        422
    );
    admin
        .ok("PUT /account/password", json!({ "password": PASSWORD }))
        .await;
    assert_eq!(
        project
            .count("leads WHERE password_hash LIKE '$argon2id$%'")
            .await,
        1
    );
    assert_eq!(project.serve("").announcement["sign_in"], Value::Null);
    let cookie = sign_in(&server, "Admin", PASSWORD).await.headers()["set-cookie"]
        .to_str()
        .unwrap()
        .to_owned();
    assert!(
        cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"),
        "{cookie}"
    );
}

#[tokio::test]
async fn a_session_changes_nothing_without_its_own_csrf_token() {
    let project = Project::new();
    let server = project.serve("");
    let admin = follow(&server, &server.announcement["sign_in"]).await;
    let other = follow(&server, &project.json("account link")["url"]).await;
    for csrf in [None, Some(String::new()), other.csrf] {
        assert_eq!(
            Client {
                csrf,
                ..admin.clone()
            }
            .status("POST /studies", json!({ "name": "s" }))
            .await,
            403
        );
    }
    admin.ok("POST /studies", json!({ "name": "s" })).await;

    let as_a_form = Client::stranger(&server)
        .request("POST /api/v1/session")
        .header("content-type", "text/plain");
    assert_eq!(
        as_a_form
            .body(r#"{"name": "admin", "password": ""}"#)
            .send()
            .await
            .unwrap()
            .status(),
        422
    );
    let page = admin.request("GET /").send().await.unwrap();
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(
        policy.contains("default-src 'none'")
            && policy.contains("frame-ancestors 'none'")
            && !policy.contains("unsafe")
    );
}

#[tokio::test]
async fn sessions_and_tokens_end_when_revoked_expired_or_reset() {
    let project = Project::new();
    let server = project.serve("");
    let signed_in = async |client: &Client| client.status("GET /account", Value::Null).await == 200;
    let new_session = async || follow(&server, &project.json("account link")["url"]).await;
    let (first, second) = (new_session().await, new_session().await);
    let made = first
        .ok("POST /account/tokens", json!({ "label": "script" }))
        .await;
    let script = Client::with_token(&server, &made["token"]);
    let stored: Vec<String> = project
        .rows("SELECT c::text FROM credentials c UNION ALL SELECT a::text FROM audit_log a")
        .await;
    assert!(!stored.concat().contains(made["token"].as_str().unwrap()));

    first
        .ok("PUT /account/password", json!({ "password": PASSWORD }))
        .await;
    assert!(signed_in(&first).await && signed_in(&script).await && !signed_in(&second).await);
    assert_eq!(
        first
            .status(
                "PUT /account/password",
                json!({ "password": "another long one" })
            )
            .await,
        422
    );

    let revoke = format!("DELETE /account/credentials/{}", made["id"]);
    assert_eq!(
        Client::lead(&project, &server, "other")
            .status(&revoke, Value::Null)
            .await,
        404
    );
    first.ok(&revoke, Value::Null).await;
    first.ok("DELETE /session", Value::Null).await;
    assert!(!signed_in(&script).await && !signed_in(&first).await);

    let old = new_session().await;
    project
        .rows::<i64>(
            "UPDATE credentials SET expires_at = now() WHERE kind = 'session' RETURNING id",
        )
        .await;
    assert!(!signed_in(&old).await);

    let (session, token) = (
        new_session().await,
        Client::administrator(&project, &server),
    );
    let link = project.json("account reset admin");
    assert!(!signed_in(&session).await && !signed_in(&token).await);
    assert_eq!(sign_in(&server, "admin", PASSWORD).await.status(), 401);
    follow(&server, &link["url"])
        .await
        .ok("PUT /account/password", json!({ "password": PASSWORD }))
        .await;
}

#[tokio::test]
async fn guesses_are_throttled_even_when_they_come_at_once() {
    let project = Project::new();
    let server = project.serve("");
    Client::administrator(&project, &server)
        .ok("PUT /account/password", json!({ "password": PASSWORD }))
        .await;
    let guesses =
        futures_util::future::join_all((0..12).map(|_| sign_in(&server, "admin", "a wrong guess")))
            .await;
    let with = |status: u16| {
        guesses
            .iter()
            .filter(|response| response.status() == status)
            .count()
    };
    assert_eq!((with(401), with(429)), (5, 7));
    assert_eq!(sign_in(&server, "admin", PASSWORD).await.status(), 429);

    project
        .rows::<i64>("UPDATE sign_in_attempts SET at = at - interval '16 minutes' RETURNING id")
        .await;
    assert_eq!(sign_in(&server, "admin", PASSWORD).await.status(), 200);
}

#[tokio::test]
async fn an_invitation_gives_one_person_a_role_while_its_sender_is_an_owner() {
    let project = Project::new();
    let server = project.serve("");
    let owner = Client::lead(&project, &server, "founder");
    owner.ok("POST /studies", json!({ "name": "s" })).await;
    let (stranger, secret) = (Client::stranger(&server), owner.invite("editor").await);
    assert!(
        stranger
            .page(&format!("/invitations/{secret}"))
            .await
            .contains("founder invites you")
    );
    let join_as = async |name: &str| {
        stranger
            .send(
                "POST /accounts",
                json!({ "invitation": secret, "name": name, "password": PASSWORD }),
            )
            .await
    };

    assert_eq!(join_as("founder").await.status(), 409);
    let editor = Client::from_sign_in(&server, join_as("second").await).await;
    assert_eq!(join_as("third").await.status(), 404);
    assert_eq!(editor.get("/studies/s").await["role"], "editor");
    editor
        .ok(
            "POST /account/memberships",
            json!({ "invitation": owner.invite("viewer").await }),
        )
        .await;
    assert_eq!(editor.get("/studies/s").await["role"], "editor");
    assert_eq!(
        editor
            .status("PUT /studies/s/state", json!({ "state": "archived" }))
            .await,
        403
    );

    let way_back = owner.invite("owner").await;
    let member = async |client: &Client| {
        format!("/studies/s/members/{}", client.get("/account").await["id"])
    };
    owner
        .ok(
            &format!("PUT {}", member(&editor).await),
            json!({ "role": "owner" }),
        )
        .await;
    editor
        .ok(&format!("DELETE {}", member(&owner).await), Value::Null)
        .await;
    assert_eq!(
        owner
            .status(
                "POST /account/memberships",
                json!({ "invitation": way_back })
            )
            .await,
        404
    );
    assert_eq!(owner.get("/studies").await["total"], 0);

    let newest = &editor.get("/studies/s/log").await["items"][0];
    assert_eq!(
        (&newest["actor"], &newest["action"]),
        (&json!("second"), &json!("member.remove"))
    );
}

#[tokio::test]
async fn a_change_whose_log_entry_fails_does_not_happen() {
    let project = Project::with_study(2, "");
    let server = project.serve("");
    let admin = Client::administrator(&project, &server);
    project
        .rows::<i64>("ALTER TABLE audit_log ADD CHECK (false) NOT VALID")
        .await;
    assert_eq!(
        admin
            .status("PUT /studies/s/state", json!({ "state": "closed" }))
            .await,
        500
    );
    assert_eq!(
        admin
            .status("POST /studies/s/invitations", json!({ "role": "owner" }))
            .await,
        500
    );
    assert_eq!(
        admin
            .status("POST /studies/s/clones", json!({ "name": "t" }))
            .await,
        500
    );
    assert_eq!(
        project
            .count("studies WHERE state <> 'open' OR name <> 's'")
            .await
            + project.count("invitations").await,
        0
    );
}
