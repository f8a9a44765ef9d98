//! A whole study in Chromium, with no command but `serve`.

use std::io::Read;

use serde_json::json;
use simulation::shoes;

use super::client::zip_of;
use crate::support::browser::Browser;
use crate::support::{Project, Server, Worker, eventually};

struct Lead(Browser);

impl Lead {
    async fn press(&self, label: &str) {
        let path = format!("(//a | //button | //summary)[normalize-space(text()[1]) = '{label}']");
        self.0.click_on(fantoccini::Locator::XPath(&path)).await;
    }

    async fn fill(&self, selector: &str, text: &str) {
        let field = self.0.find(selector).await;
        field.clear().await.unwrap();
        field.send_keys(text).await.unwrap();
    }

    async fn press_for(&self, label: &str, outcome: &str) {
        self.press(label).await;
        self.0.wait_for_text(outcome).await;
    }

    async fn choose_file(&self, path: &std::path::Path) {
        self.0
            .find("[type=file]")
            .await
            .send_keys(path.to_str().unwrap())
            .await
            .unwrap();
    }
}

/// Each worker keeps to one side or one of three words, until nothing is left for them.
async fn send_a_crowd(server: &Server, key: &str) {
    for n in 0..7 {
        loop {
            let mut worker = Worker::arrive(server, key, &format!("w{n}")).await;
            if worker.state() == "needs_consent" {
                worker
                    .step("consent", json!({ "agree": true, "version": 1 }))
                    .await;
            }
            if worker.state() != "working" {
                break;
            }
            let is_comparison = worker.tasks()[0]["question"] == "comparison";
            worker
                .answer_all(if is_comparison {
                    "left"
                } else {
                    ["tall", "shiny", "sporty"][n % 3]
                })
                .await;
        }
    }
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_lead_goes_from_first_sign_in_to_a_download() {
    let project = Project::new();
    let photos = shoes::catalogue(20, 1)
        .into_iter()
        .enumerate()
        .map(|(n, shoe)| {
            let mut png = std::io::Cursor::new(Vec::new());
            shoe.draw(160)
                .write_to(&mut png, image::ImageFormat::Png)
                .unwrap();
            (format!("photos/{n}.png"), png.into_inner())
        });
    let archive = project.write(
        "photos.zip",
        zip_of(&Vec::from_iter(
            photos.chain([("photos/torn.jpg".into(), vec![0])]),
        )),
    );
    let server = project.serve("");
    let lead = Lead(Browser::desktop().await);
    let browser = &lead.0;

    browser
        .open(server.announcement["sign_in"].as_str().unwrap())
        .await;
    lead.press("Set a password").await;
    lead.fill("[name=password]", "several plain words").await;
    lead.press_for("Set password", "Your password is set").await;
    lead.press_for("Sign out", "No account yet?").await;
    lead.fill("[name=name]", "admin").await;
    lead.fill("[name=password]", "a slip\n").await;
    browser.wait_for_text("password is wrong").await;
    lead.fill("[name=password]", "several plain words\n").await;
    browser.wait_for_text("Start your first study").await;
    lead.fill("[name=name]", "my shoes").await;
    lead.fill("[name=folds]", "2").await;
    lead.press_for("Create study", "From images to the first vote")
        .await;

    lead.press("Images").await;
    lead.choose_file(&archive).await;
    for text in ["Added 20 images", "Skipped torn.jpg", "19.png"] {
        browser.wait_for_text(text).await;
    }
    lead.press("Next: vocabulary").await;
    lead.press_for("Use the shoes list", "reaches higher up the leg")
        .await;
    lead.press("Next: tasks").await;
    lead.fill("[name=count]", "30").await;
    lead.press_for("Add tasks", "Prominence tasks").await;
    browser.click("[value=comparison]").await;
    lead.fill("[name=count]", "100").await;
    lead.fill("[name=judges]", "1").await;
    lead.press_for("Add tasks", "Comparison tasks").await;
    lead.press("Next: instructions").await;
    lead.fill("[name=consent]", "You may stop at any time.")
        .await;
    lead.press_for("Save", "Saved.").await;
    lead.press("Next: checks").await;
    lead.press("Pick this one").await;
    browser.click("details[open] [value=tall]").await;
    lead.press_for("Make it gold", "accepts tall").await;
    lead.press("Next: launch").await;
    lead.fill("[name=batch_cents]", "0.57").await;
    lead.press_for("Save", "9.12 USD").await;
    lead.press("Get the link").await;
    let link = browser.find("#link-1").await.text().await.unwrap();

    // The overview stays open while the crowd works, and must catch up by itself.
    lead.press_for("Overview", "310 to go").await;
    send_a_crowd(&server, link.rsplit('/').next().unwrap()).await;
    browser.wait_for_text("every task has its judges").await;
    lead.press_for("Agreement", "30 tasks, 7 workers").await;
    lead.press("Download SVG").await;
    let chart =
        String::from_utf8(browser.download("tasks-on-which-judges-agree.svg").await).unwrap();
    assert!(
        chart.starts_with("<svg") && chart.contains("3 or more, This study: 100.0%"),
        "{chart}"
    );

    lead.press("Models").await;
    lead.press("Options").await;
    browser.click("[value=colour]").await;
    lead.press("Train and evaluate").await;
    eventually("the evaluation is listed", async || {
        let text = browser.text().await;
        assert!(!text.contains("failed"), "{text}");
        text.contains("at k = 1") && text.contains("ready to use")
    })
    .await;
    browser.click("tbody a").await;
    for text in [
        "Held-out accuracy, with all baselines",
        "Images along each attribute",
        "Successes on held-out pairs",
    ] {
        browser.wait_for_text(text).await;
    }

    lead.press("Data").await;
    lead.choose_file(&project.write(
        "more.csv",
        "Left;Right;Worker;Attribute;Note\n0.png;1.png;x;Tall;hm\n",
    ))
    .await;
    lead.press_for("Preview", "passed over: Note").await;
    assert_eq!(project.count("workers WHERE platform = 'import'").await, 0);
    lead.press_for("Import it", "211 prominence").await;
    lead.press("Download the dataset").await;
    let mut dataset =
        zip::ZipArchive::new(std::io::Cursor::new(browser.download("my shoes.zip").await)).unwrap();
    let mut votes = String::new();
    dataset
        .by_name("votes.csv")
        .unwrap()
        .read_to_string(&mut votes)
        .unwrap();
    assert_eq!(votes.lines().count(), 1 + 211);
    lead.press("Download the report").await;
    let report = String::from_utf8(browser.download("my shoes-report.html").await).unwrap();
    for fact in [
        "20 images in 2 folds",
        "from 7 workers",
        "Consent was recorded from 7",
        "211 counted answers",
        "image-disjoint folds",
    ] {
        assert!(report.contains(fact), "{fact}");
    }
}
