//! In Chromium.

use serde_json::Value;

use super::{with_own_eyes, with_true_scores};
use crate::support::browser::Browser;
use crate::support::{Project, Server, eventually};

async fn signed_in(browser: Browser, server: &Server, page: &str) -> Browser {
    browser
        .open(server.announcement["sign_in"].as_str().unwrap())
        .await;
    browser.find("a[href='/account']").await;
    browser
        .open(&format!("{}/studies/s/{page}", server.url))
        .await;
    browser
}

async fn results(browser: &Browser) -> Value {
    browser.find(".results").await;
    browser
        .script(
            "return [...document.querySelectorAll('.results .pick img')].map((image) => image.alt)",
        )
        .await
}

fn from_command(project: &Project, flags: &str) -> Value {
    let found = project.json(&format!("search s {flags}"));
    found["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| hit["image"].clone())
        .collect()
}

async fn wait_for_constraints(browser: &Browser, count: usize) {
    let counting = "return document.querySelectorAll('.constraints > li').length";
    eventually("the constraints are listed", async || {
        browser.script(counting).await == count
    })
    .await;
}

async fn upload(browser: &Browser, project: &Project, name: &str) {
    let input = browser.find(&format!("[data-photo={name}] input")).await;
    input
        .send_keys(project.path("new.png").to_str().unwrap())
        .await
        .unwrap();
    browser.find("img[data-reference][src^='data:']").await;
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_search_of_three_rounds_can_be_undone_shared_and_started_from_a_photo() {
    let project = with_own_eyes();
    let server = project.serve("");
    let browser = signed_in(Browser::desktop().await, &server, "search").await;
    let mut said = Vec::new();
    for (want, attribute) in [("more", "tall"), ("more", "shiny"), ("less", "sporty")] {
        let shown = results(&browser).await;
        assert_eq!(shown, from_command(&project, &said.join(" ")));
        assert_eq!(shown.as_array().unwrap().len(), 16);
        browser.click(".results > :nth-child(6) .pick").await;
        browser
            .click(&format!(":popover-open [name={want}][value={attribute}]"))
            .await;
        said.push(format!(
            "--{want} {attribute} {}",
            shown[5].as_str().unwrap()
        ));
        wait_for_constraints(&browser, said.len()).await;
    }
    assert_eq!(
        results(&browser).await,
        from_command(&project, &said.join(" "))
    );
    browser.assert_accessible("search").await;
    browser.screenshot("search").await;

    let shared = browser.client.current_url().await.unwrap();
    browser.click(".constraints > :first-child .remove").await;
    wait_for_constraints(&browser, 2).await;
    browser.click("[aria-label=Ordering] :last-child").await;
    browser
        .find("[aria-label=Ordering] :last-child[aria-current]")
        .await;
    assert_eq!(
        results(&browser).await,
        from_command(
            &project,
            &format!("{} --ordering plain", said[1..].join(" "))
        )
    );
    browser.open(shared.as_str()).await;
    assert_eq!(
        results(&browser).await,
        from_command(&project, &said.join(" "))
    );

    upload(&browser, &project, "like").await;
    assert_eq!(
        results(&browser).await,
        from_command(&project, "--like new.png")
    );
    browser.click(".constraints .pick").await;
    browser.click(":popover-open [name=more][value=tall]").await;
    wait_for_constraints(&browser, 2).await;
    assert_eq!(
        results(&browser).await,
        from_command(&project, "--like new.png --more tall new.png")
    );
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn an_uploaded_photo_is_described_and_singled_out_on_a_phone() {
    let project = with_own_eyes();
    let server = project.serve("");
    let browser = signed_in(Browser::phone().await, &server, "describe?right=2.png").await;
    upload(&browser, &project, "left").await;
    browser
        .wait_for_text(project.run("describe s new.png 2.png").trim())
        .await;
    assert_eq!(
        browser
            .script("return document.querySelectorAll('.confidences tbody tr').length")
            .await,
        10
    );
    assert_eq!(
        browser
            .script("return document.documentElement.scrollWidth")
            .await,
        390
    );
    browser.assert_accessible("describe").await;
    browser.screenshot("describe").await;
    browser.click("#swap").await;
    browser
        .wait_for_text(project.run("describe s 2.png new.png").trim())
        .await;

    browser
        .open(&format!(
            "{}/studies/s/describe/group?image=2.png&image=3.png",
            server.url
        ))
        .await;
    upload(&browser, &project, "image").await;
    browser
        .wait_for_text(project.run("refer s new.png 2.png 3.png").trim())
        .await;
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_preference_study_goes_from_its_form_through_a_judge_to_its_table() {
    let project = with_true_scores();
    let server = project.serve("");
    let browser = signed_in(Browser::phone().await, &server, "experiments").await;
    browser.click("#preference summary").await;
    browser.script("const { count, judges } = document.querySelector('#preference form'); count.value = 6; judges.value = 1").await;
    browser.click("#preference button").await;
    browser.wait_for_text("No pair is decided yet").await;

    let ours: Vec<String> = project
        .rows("SELECT detail->>'description' FROM tasks WHERE question = 'preference'")
        .await;
    browser
        .open(&format!(
            "{}/w/{}?worker=judge",
            server.url,
            project.link_key()
        ))
        .await;
    for task in 1..=6 {
        browser.wait_for_text(&format!("{task} of 6")).await;
        browser.find(".options:enabled").await;
        browser.screenshot("preference").await;
        let first = browser.find("[value=first] b").await.text().await.unwrap();
        browser
            .click(if ours.contains(&first) == (task > 1) {
                "[value=first]"
            } else {
                "[value=second]"
            })
            .await;
    }
    eventually("the answers are saved", async || {
        project
            .count("counted_answers WHERE question = 'preference'")
            .await
            == 6
    })
    .await;

    browser
        .open(&format!("{}/studies/s/experiments", server.url))
        .await;
    // The interval and the p-value are SciPy's for 5 of 6.
    browser
        .wait_for_text("The model\t5\t1\t83.3%\t35.9% to 99.6%\t0.219")
        .await;
    browser.click("#search button").await;
    browser
        .wait_for_text("Mean rank with an independent user")
        .await;
    browser.click("#overlap button").await;
    browser.wait_for_text("Best baseline").await;
    browser.assert_accessible("experiments").await;
}
