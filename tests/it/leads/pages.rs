//! Every page in Chromium: accessible, no wider than the screen, and with users' markup as text.

use serde_json::{Value, json};

use super::client::{Client, succeeded};
use crate::support::browser::Browser;
use crate::support::{Project, Server, Worker, eventually};

/// Everything that a user can name is named with this. It also has all that troubles an address.
pub const MARKUP: &str = "<img class=injected>\"'&amp;%41?#";

/// A study in which every page has something to show.
pub struct Busy {
    pub server: Server,
    pub lead: Client,
    pub project: Project,
    /// The study's name as a path segment.
    pub segment: String,
    pub evaluations: [Value; 2],
}

impl Busy {
    pub async fn new(name: &str) -> Self {
        let project = Project::new();
        let server = project.serve("");
        let lead = Client::administrator(&project, &server);
        let settings = json!({ "noun": MARKUP, "attention_checks": 1, "prompts": { "discovery": MARKUP }, "extra_options": ["other"], "pay": { "batch_cents": 40, "currency": "<i>" } });
        lead.ok(
            "POST /studies",
            json!({ "name": name, "folds": 2, "settings": settings }),
        )
        .await;
        let segment = url::form_urlencoded::byte_serialize(name.as_bytes())
            .collect::<String>()
            .replace('+', "%20");
        let api = format!("/studies/{segment}");
        let call = async |route: &str, body| {
            lead.ok(&route.replacen(' ', &format!(" {api}"), 1), body)
                .await
        };

        project.write_images("made", 16);
        for n in 0..16 {
            let image = std::fs::read(project.path(format!("made/img{n:03}.png"))).unwrap();
            succeeded(
                "upload",
                lead.upload(
                    &format!("{api}/images"),
                    &[(&format!("{n}{MARKUP}.png"), &image)],
                )
                .await,
            )
            .await;
        }
        call(
            "POST /attributes",
            json!({ "list": format!("{MARKUP} | {MARKUP}\ntall\nshiny") }),
        )
        .await;
        for (question, count) in [("prominence", 40), ("comparison", 60), ("discovery", 2)] {
            call(
                "POST /tasks",
                json!({ "question": question, "count": count, "judges": 3 }),
            )
            .await;
        }
        let link = call(
            "POST /links",
            json!({ "platform": "direct", "question": "discovery" }),
        )
        .await;
        let worker = Worker::arrive(&server, link["key"].as_str().unwrap(), MARKUP).await;
        worker.answer(&worker.tasks()[0], MARKUP, 0).await;
        worker
            .post(
                "reports",
                json!({ "task": worker.tasks()[1]["id"], "reason": "broken" }),
            )
            .await;
        worker.post("finish", json!({ "feedback": MARKUP })).await;
        let link = call("POST /links", json!({ "platform": "direct" })).await;
        project.run(&format!(
            "simulate {} --workers 5 --straight-liners 0.2",
            link["url"].as_str().unwrap()
        ));

        // These images are so alike that the crowd may order no pair of them by some attribute.
        let ordered = "SELECT json_build_object('left', a.name, 'right', b.name, 'attribute', t.name, 'worker', 'ruler', 'answer', 'left')::text
                       FROM images a JOIN images b ON a.fold = b.fold AND a.id < b.id, attributes t";
        let ordered = project.rows::<String>(ordered).await.join("\n");
        let import = format!("{api}/imports?kind=comparisons&source=simulated");
        succeeded(
            "import",
            lead.upload(&import, &[("ordered.jsonl", ordered.as_bytes())])
                .await,
        )
        .await;
        let images = [0, 1].map(|n| format!("{n}{MARKUP}.png"));
        call("POST /examples", json!({ "purpose": "gold", "question": "prominence", "images": images, "accepted": [MARKUP], "explanation": MARKUP })).await;
        let quiz = json!([{ "prompt": MARKUP, "options": [MARKUP, "no"], "answer": MARKUP }]);
        call("PATCH /settings", json!({ "consent": MARKUP, "instructions": format!("</textarea>{MARKUP}"), "comprehension": quiz })).await;
        lead.ok("POST /account/tokens", json!({ "label": MARKUP }))
            .await;
        let run = |kind, seed| json!({ "kind": kind, "options": { "features": ["colour"], "ranker": "svm", "model": "paper", "seed": seed } });
        let evaluations = [
            call("POST /runs", run("both", 0)).await[1]["id"].clone(),
            call("POST /runs", run("evaluate", 1)).await[0]["id"].clone(),
        ];
        eventually("the runs are done", async || {
            let runs = lead.get(&format!("{api}/runs")).await;
            assert!(!runs.to_string().contains("failed"), "{runs}");
            runs["items"]
                .as_array()
                .unwrap()
                .iter()
                .all(|run| run["state"] == "done")
        })
        .await;
        Self {
            server,
            lead,
            project,
            segment,
            evaluations,
        }
    }

    /// Every page in the route table, so that a new one is checked without being listed here.
    async fn pages(&self) -> Vec<String> {
        let api = format!("/studies/{}", self.segment);
        let invitation = self
            .lead
            .ok(
                &format!("POST {api}/invitations"),
                json!({ "role": "viewer" }),
            )
            .await;
        let worker =
            self.lead.get(&format!("{api}/workers")).await["items"][0]["pseudonym"].clone();
        let [first, second] = &self.evaluations;
        let image = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("name", &format!("0{MARKUP}.png"))
            .finish();
        let is_page = |path: &str| {
            [
                "/api/",
                "/assets/",
                "/w/",
                "/preview/",
                "/i/",
                "/healthz",
                "/readyz",
                "/metrics",
                "/sign-in/",
            ]
            .iter()
            .all(|other| !path.starts_with(other))
        };
        let routes = prominent::web::endpoints()
            .into_iter()
            .filter(|route| route.method == "GET" && is_page(route.path));
        let concrete = routes.map(|route| {
            (route
                .path
                .replace("{study}", &self.segment)
                .replace("{worker}", worker.as_str().unwrap())
                .replace("{id}", &first.to_string()))
            .replace(
                "{secret}",
                invitation["url"]
                    .as_str()
                    .unwrap()
                    .rsplit('/')
                    .next()
                    .unwrap(),
            )
            .replace("/images/edit", &format!("/images/edit?{image}"))
            .replace(
                "/comparison",
                &format!("/comparison?first={first}&second={second}"),
            )
        });
        concrete
            .chain([
                format!("{api}/agreement?question=discovery"),
                format!("{api}/pairs?question=discovery"),
            ])
            .collect()
    }
}

async fn inspect(browser: &Browser, url: &str) {
    browser.open(url).await;
    let facts = browser.script(
        "document.querySelectorAll('details').forEach((details) => details.open = true);
         return { injected: document.querySelectorAll('.injected, main i').length,
                  too_wide: document.documentElement.scrollWidth > document.documentElement.clientWidth }",
    );
    assert_eq!(
        facts.await,
        json!({ "injected": 0, "too_wide": false }),
        "{url}"
    );
    browser.assert_accessible(url).await;
}

#[tokio::test]
#[ignore = "needs Chromium, chromedriver and `npm ci`"]
async fn every_page_is_accessible_and_keeps_markup_as_text() {
    let busy = Busy::new(MARKUP).await;
    let (url, study) = (&busy.server.url, format!("/studies/{}", busy.segment));
    let pages = busy.pages().await;
    for path in &pages {
        busy.lead.page(path).await;
    }
    let report = busy.project.write(
        "report.html",
        busy.lead.page(&format!("/api/v1{study}/report")).await,
    );
    busy.lead
        .ok("POST /studies", json!({ "name": "empty" }))
        .await;
    let empty = ["", "/vocabulary", "/agreement"].map(|page| format!("/studies/empty{page}"));

    for browser in [Browser::desktop().await, Browser::dark_phone().await] {
        let invitation = pages
            .iter()
            .find(|path| path.starts_with("/invitations"))
            .unwrap();
        inspect(&browser, &format!("{url}{invitation}")).await;
        inspect(&browser, &format!("{url}/sign-in/used-up")).await;
        browser
            .open(busy.project.json("account link")["url"].as_str().unwrap())
            .await;
        for path in pages.iter().chain(&empty) {
            inspect(&browser, &format!("{url}{path}")).await;
        }
        for (page, selector) in [
            ("", ".side-study"),
            ("/images", "figcaption"),
            ("/vocabulary", "h2"),
            ("/workers", "tbody"),
            ("/pairs?question=discovery", "main"),
        ] {
            browser.open(&format!("{url}{study}{page}")).await;
            let text = browser.script(&format!("return [...document.querySelectorAll('{selector}')].map((e) => e.textContent).join()")).await;
            assert!(text.as_str().unwrap().contains(MARKUP), "{page}: {text}");
        }
        inspect(&browser, &format!("file://{}", report.display())).await;
        assert_eq!(
            browser
                .script("return document.querySelectorAll('[src], [href], script').length")
                .await,
            0
        );
    }
}

#[tokio::test]
#[ignore = "needs schemathesis on the path"]
async fn schemathesis_draws_no_server_error() {
    let busy = Busy::new("s").await;
    busy.project.write(
        "schemathesis.toml",
        format!(
            "[parameters]\n\"path.study\" = \"s\"\n\n[[operations]]\ninclude-path-regex = \"/(runs|models)/\"\nparameters = {{ \"path.study\" = \"s\", \"path.id\" = {} }}\n",
            busy.evaluations[0]
        ),
    );
    let examples = std::env::var("PROMINENT_FUZZ_EXAMPLES").unwrap_or("5".into());
    let output = std::process::Command::new("schemathesis")
        .current_dir(busy.project.path(""))
        .args([
            "run",
            &format!("{}/api/v1/openapi.json", busy.server.url),
            "--seed",
            "1",
            "--max-examples",
            &examples,
        ])
        .args([
            "--header",
            &format!(
                "Authorization: Bearer {}",
                busy.lead.token.as_ref().unwrap()
            ),
        ])
        .args([
            "--checks",
            "not_a_server_error,content_type_conformance,response_schema_conformance",
            "--phases",
            "fuzzing",
        ])
        // Two would revoke the token, and one could start downloading a network's weights.
        .args([
            "--exclude-name-regex",
            "^(DELETE /api/v1/(session|account/.*)|POST .*/runs)$",
        ])
        .output()
        .expect("schemathesis is on the path");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
    busy.lead.get("/account").await;
}
