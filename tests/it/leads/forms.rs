//! Forms that were left open, refused, or sent after the sign-in had ended.

use serde_json::json;

use super::client::Client;
use crate::support::browser::Browser;
use crate::support::{Project, Server};

async fn signed_in(project: &Project, page: &str) -> (Server, Browser) {
    let (server, browser) = (project.serve(""), Browser::desktop().await);
    browser
        .open(&format!(
            "{}?next=/studies/s/{page}",
            server.announcement["sign_in"].as_str().unwrap()
        ))
        .await;
    (server, browser)
}

async fn value(browser: &Browser, selector: &str) -> String {
    browser
        .find(selector)
        .await
        .prop("value")
        .await
        .unwrap()
        .unwrap()
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn an_old_tab_saves_only_its_own_changes_and_shows_a_conflict() {
    let project = Project::with_study(4, "");
    let settings = || project.json("study show s")["settings"].clone();
    let (server, browser) = signed_in(&project, "instructions").await;
    browser.fill("[name=instructions]", "Look closely.").await;
    project.write("consent.md", "You may stop.");
    project.run("study set s --consent consent.md --feedback false");
    browser.choose_for("Save", "Saved.").await;
    let saved = settings();
    assert_eq!(
        json!([
            saved["consent"],
            saved["instructions"],
            saved["ask_feedback"]
        ]),
        json!(["You may stop.", "Look closely.", false])
    );

    browser.fill("[name=noun]", "boot").await;
    project.run("study set s --noun clog");
    browser.choose_for("Save", "changed to “clog”").await;
    browser.find("[name=noun] ~ .problem").await;
    assert_eq!(settings()["noun"], "clog");
    browser.choose("Save").await;
    crate::support::eventually("it is replaced", async || settings()["noun"] == "boot").await;

    browser
        .open(&format!("{}/studies/s/launch", server.url))
        .await;
    browser.fill("[name=batch_cents]", "0.5").await;
    project.run("study set s --currency EUR --batch 9");
    browser.choose_for("Save", "Saved.").await;
    let saved = settings();
    assert_eq!(
        json!([
            saved["pay"]["batch_cents"],
            saved["pay"]["currency"],
            saved["batch"]
        ]),
        json!([50, "EUR", 9])
    );

    browser.choose_for("Vocabulary", "Write your own").await;
    browser.choose("Edit").await;
    browser.fill("[name=help]", "for games").await;
    project.run("attribute rename s sporty athletic");
    browser.choose_for("Save", "Saved.").await;
    let first = &project.json("attribute list s")[0];
    assert_eq!([&first["label"], &first["help"]], ["athletic", "for games"]);

    browser
        .open(&format!("{}/studies/s/describe/wording", server.url))
        .await;
    browser.fill("[name=more]", "is fitter").await;
    project.run("wording s tall --more 'rises higher' --less 'rises less'");
    browser.choose_for("Save the wording", "Saved.").await;
    let wording = project.json("wording s");
    assert_eq!(
        [&wording[0]["more"], &wording[7]["more"]],
        ["is fitter", "rises higher"]
    );
}

#[tokio::test]
#[ignore = "needs Chromium, chromedriver and `npm ci`"]
async fn what_was_typed_outlives_the_sign_in() {
    let project = Project::with_study(4, "");
    let (server, browser) = signed_in(&project, "instructions").await;
    let password = json!({ "password": "several plain words" });
    Client::administrator(&project, &server)
        .ok("PUT /account/password", password)
        .await;
    project.execute("DELETE FROM credentials").await;
    browser.fill("[name=consent]", "An hour of typing.").await;
    browser.choose_for("Save", "Your sign-in has ended").await;
    browser.fill("dialog [name=password]", "a slip\n").await;
    browser.wait_for_text("password is wrong").await;
    browser.assert_accessible("signing in again").await;
    browser
        .fill("dialog [name=password]", "several plain words\n")
        .await;
    browser.wait_for_text("You are signed in again").await;
    assert_eq!(
        value(&browser, "[name=consent]").await,
        "An hour of typing."
    );
    browser.choose_for("Save", "Saved.").await;
    assert_eq!(
        project.json("study show s")["settings"]["consent"],
        "An hour of typing."
    );

    // A new sign-in in another tab changes the token that this one holds.
    browser.choose("Tasks").await;
    browser.fill("[name=count]", "2").await;
    project.execute("DELETE FROM credentials").await;
    let link = project.json("account link")["url"].clone();
    browser
        .script(&format!("return fetch({link}).then(() => null)"))
        .await;
    browser.choose_for("Add tasks", "Prominence tasks").await;
}

#[tokio::test]
#[ignore = "needs Chromium, chromedriver and `npm ci`"]
async fn a_refusal_stands_beside_its_field_which_keeps_its_text() {
    let project = Project::with_study(4, "");
    let (_server, browser) = signed_in(&project, "question").await;
    browser.choose("The other questions").await;
    browser.fill("[name=comparison]", "Which is more so?").await;
    browser.choose("The other questions").await;
    browser.choose_for("Save", "must say which attribute").await;
    browser
        .find("[name=comparison][aria-invalid] ~ .problem")
        .await;
    assert_eq!(
        value(&browser, "[name=comparison]").await,
        "Which is more so?"
    );
    browser.assert_accessible("a refused form").await;

    browser.choose("Tasks").await;
    browser.fill("[name=count]", "7").await;
    browser.choose_for("Add tasks", "Only 6 more").await;
    browser.find("[name=count] ~ .problem").await;
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn the_preview_opens_at_any_step_with_no_tasks_and_stores_nothing() {
    let project = Project::with_study(4, "--extra-options other");
    project.write(
        "consent.md",
        "# Who we are\n\n- a *lab*\n- <b>two</b> people",
    );
    project.run("study set s --consent consent.md");
    project.run("study close s");
    let (_server, browser) = signed_in(&project, "images").await;
    let preview = browser
        .find(".side [target]")
        .await
        .prop("href")
        .await
        .unwrap()
        .unwrap();
    browser.open(&preview).await;
    browser.find(".prose h2 + ul em").await;
    browser.wait_for_text("<b>two</b> people").await;
    browser.choose("tasks").await;
    for n in 1..=3 {
        browser.wait_for_text(&format!("{n} of 3")).await;
        browser
            .click(".options:enabled [value=other]:last-child")
            .await;
    }
    browser.choose_for("end", "PREVIEW").await;
    for table in ["tasks", "workers", "prompts"] {
        assert_eq!(project.count(table).await, 0);
    }
}
