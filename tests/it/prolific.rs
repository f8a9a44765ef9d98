//! A study on Prolific, against a stand-in.

use std::collections::BTreeMap;
use std::process::Stdio;

use base64::Engine;
use ring::hmac;
use serde_json::{Value, json};

use crate::support::browser::Browser;
use crate::support::prolific::{Fault, StandIn, TOKEN, WEBHOOK_SECRET};
use crate::support::{Project, Server, Worker, eventually, http};

pub struct Recruiting {
    pub prolific: StandIn,
    pub project: Project,
    pub server: Server,
}

impl Recruiting {
    /// Six pairs in batches of three, on a server that says it has an HTTPS address.
    pub async fn new(poll_seconds: u32) -> Self {
        let (prolific, mut project) = (StandIn::start(), Project::with_study(8, "--batch 3"));
        project.env = vec![
            ("PROMINENT_PROLIFIC_ORIGIN", prolific.origin.clone()),
            ("PROMINENT_POLL_SECONDS", poll_seconds.to_string()),
            ("PROLIFIC_API_TOKEN", TOKEN.into()),
        ];
        project.run("sample s --count 6");
        let server = project.serve("--no-rate-limit");
        project
            .rows::<bool>("UPDATE site SET public_url = 'https://crowd.example.org' RETURNING true")
            .await;
        Self {
            prolific,
            project,
            server,
        }
    }

    async fn published(poll_seconds: u32) -> Self {
        let this = Self::new(poll_seconds).await;
        for command in [
            "connect s",
            "draft s --title Shoes --reward 0.60 --budget 100",
            "publish s --yes",
        ] {
            this.project.run(&format!("prolific {command}"));
        }
        this
    }

    fn key(&self) -> String {
        let url = self.prolific.state().studies[0]["external_study_url"]
            .as_str()
            .unwrap()
            .to_owned();
        url.split(['/', '?']).nth(4).unwrap().to_owned()
    }

    pub async fn arrive(&self, participant: &str) -> Worker {
        Worker::arrive_with(&self.server, &self.key(), self.prolific.accept(participant)).await
    }

    async fn open(&self, participant: &str, session: &str) -> Worker {
        Worker::arrive_with(
            &self.server,
            &self.key(),
            json!({ "PROLIFIC_PID": participant, "SESSION_ID": session }),
        )
        .await
    }

    pub async fn take_part(&self, participant: &str) {
        let receipt = self.arrive(participant).await.answer_all("tall").await;
        assert_eq!(
            self.prolific.submit(participant, &receipt["code"]),
            "COMPLETED"
        );
    }

    async fn webhook(&self, participant: &str, claimed_status: &str, secret: &str) -> u16 {
        let body =
            json!({ "resource_id": format!("session-{participant}"), "status": claimed_status })
                .to_string();
        let tag = hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()),
            format!("1700{body}").as_bytes(),
        );
        let url = self
            .prolific
            .state()
            .webhook
            .clone()
            .unwrap()
            .replace("https://crowd.example.org", &self.server.url);
        let request = http()
            .post(url)
            .header("X-Prolific-Request-Timestamp", "1700");
        let request = request.header(
            "X-Prolific-Request-Signature",
            base64::engine::general_purpose::STANDARD.encode(tag),
        );
        request.body(body).send().await.unwrap().status().as_u16()
    }

    fn fail(&self, faults: &[(&'static str, Fault)]) {
        self.prolific.state().faults.extend(faults);
    }

    fn received(&self) -> BTreeMap<String, Vec<i64>> {
        let mut received = BTreeMap::<_, Vec<_>>::new();
        for (participant, pence) in &self.prolific.state().payouts {
            received
                .entry(participant.clone())
                .or_default()
                .push(*pence);
        }
        received
    }

    async fn leased(&self) -> i64 {
        self.project
            .count("places WHERE assignment_id IS NOT NULL")
            .await
    }
}

fn mismatches(status: &Value) -> Vec<String> {
    let named = |m: &Value| {
        format!(
            "{} {}",
            m["participant"].as_str().unwrap(),
            m["kind"].as_str().unwrap()
        )
    };
    let mut all: Vec<String> = status["mismatches"]
        .as_array()
        .unwrap()
        .iter()
        .map(named)
        .collect();
    all.sort();
    all
}

#[tokio::test]
async fn a_study_goes_from_draft_to_everyone_paid_once_through_every_fault() {
    let run = Recruiting::new(86_400).await;
    let (project, prolific) = (&run.project, &run.prolific);
    project.run("prolific connect s");
    run.fail(&[
        ("POST /studies/", Fault::ActThenFail),
        ("calculator", Fault::Refuse(429)),
        ("calculator", Fault::Refuse(500)),
    ]);
    let draft = "prolific draft s --title Shoes --minutes 4";
    project.refuses(
        &format!("{draft} --reward 0.39"),
        "a reward of 0.40 GBP or more",
    );
    project.refuses(draft, "safe to try again");
    let status = project.json(draft);
    assert_eq!(
        (
            &status["places"],
            &status["reward"]["minor"],
            &status["cost"]
        ),
        (
            &json!(14),
            &json!(60),
            &json!({ "minor": 1120, "currency": "GBP" })
        )
    );
    assert_eq!(
        prolific.state().studies.len(),
        1,
        "the draft whose reply was lost is found again"
    );

    project.refuses("prolific publish s", "11.20 GBP. Nothing was spent");
    assert_eq!(prolific.state().studies[0]["status"], "UNPUBLISHED");
    run.fail(&[("transition", Fault::ActThenFail)]);
    project.run("prolific publish s --yes");
    project.run("prolific webhook s --workspace w1");
    assert_eq!(project.json("prolific pause s")["status"], "PAUSED");
    project.run("prolific resume s");

    // One returns in mid-batch. The events come forged, twice, and out of order.
    let returner = run.arrive("returner").await;
    returner.answer(&returner.tasks()[0], "shiny", 0).await;
    assert_eq!(
        run.webhook("returner", "RETURNED", WEBHOOK_SECRET).await,
        204
    );
    prolific.set_status("returner", "RETURNED");
    assert_eq!(
        (
            run.webhook("returner", "RETURNED", "forged").await,
            run.leased().await
        ),
        (403, 2)
    );
    for claimed in ["RETURNED", "RETURNED", "ACTIVE"] {
        assert_eq!(
            (
                run.webhook("returner", claimed, WEBHOOK_SECRET).await,
                run.leased().await
            ),
            (204, 0)
        );
    }
    // One times out and then finishes, one finishes and then returns, and one submits with no work.
    let slow = run.arrive("slow").await;
    prolific.set_status("slow", "TIMED-OUT");
    project.run("prolific status s");
    assert_eq!(run.leased().await, 0);
    slow.answer_all("tall").await;
    run.arrive("unsure").await.answer_all("tall").await;
    prolific.set_status("unsure", "RETURNED");
    prolific.accept("chancer");
    prolific.submit("chancer", &json!("NOCODE"));
    run.fail(&[
        ("GET /submissions/session", Fault::Refuse(429)),
        ("GET /submissions/session", Fault::Refuse(503)),
    ]);
    for n in 0..12 {
        run.take_part(&format!("p{n}")).await;
    }

    project.run("worker exclude s p0");
    project.run("worker exclude s p1");
    let needed = project.json("prolific status s")["places_needed"]
        .as_i64()
        .unwrap();
    assert!(needed > 0);
    project.refuses("prolific add-places s --yes", "Raise the budget");
    assert_eq!(prolific.state().studies[0]["total_available_places"], 14);
    project.run("prolific budget s 30");
    run.fail(&[("PATCH", Fault::ActThenFail)]);
    project.run("prolific add-places s --yes");
    assert_eq!(
        prolific.state().studies[0]["total_available_places"],
        14 + needed
    );
    let mut finishers = 12;
    while project.count("places WHERE answer_id IS NULL").await > 0 {
        run.take_part(&format!("p{finishers}")).await;
        finishers += 1;
    }
    assert_eq!(
        project
            .rows::<i64>("SELECT count(DISTINCT worker_id) FROM counted_answers GROUP BY task_id")
            .await,
        [7; 6]
    );

    let status = project.json("prolific stop s");
    assert!(
        status["warnings"]
            .to_string()
            .contains("3.60 GBP an hour, below Prolific's minimum"),
        "{status}"
    );
    assert_eq!(
        mismatches(&status),
        [
            "chancer submitted_without_work",
            "slow finished_but_left",
            "unsure finished_but_left"
        ]
    );

    // The command is killed after Prolific has paid, and before it has heard so.
    run.fail(&[
        ("bulk-approve", Fault::Refuse(429)),
        ("bulk-approve", Fault::ActThenFail),
        ("/pay/", Fault::ActThenHang),
    ]);
    let mut paying = project
        .command("prolific approve s --yes")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the bonus has gone out", async || {
        run.received().contains_key("unsure")
    })
    .await;
    paying.kill().unwrap();
    paying.wait().unwrap();
    assert_eq!(project.json("prolific approve s --yes")["count"], 0);
    project.refuses("prolific resolve s 0 not-paid", "may still be on its way");
    project
        .rows::<i64>("UPDATE payments SET changed_at = now() - interval '1 hour' RETURNING id")
        .await;
    assert!(
        project
            .run("prolific status s")
            .contains("will not be sent again")
    );
    project.run("prolific resolve s 0 paid");

    run.fail(&[("/pay/", Fault::Refuse(429)), ("/pay/", Fault::Refuse(500))]);
    let top_up = "prolific bonus s --reason top-up --each 0.40 --yes";
    project.refuses(top_up, "not known whether Prolific paid the bonus batch 1");
    assert_eq!(
        project.json(top_up)["count"],
        0,
        "a doubtful bonus waits for the lead"
    );
    project.run("prolific resolve s 1 not-paid");
    for _ in 0..2 {
        project.run(top_up);
    }

    let everyone = (0..finishers)
        .map(|n| format!("p{n}"))
        .chain(["slow".into(), "unsure".into()]);
    assert_eq!(
        run.received(),
        everyone
            .map(|participant| (participant, vec![60, 40]))
            .collect()
    );
    let status = project.json("prolific status s");
    assert_eq!(
        (&status["owed"], &status["paid"]["minor"]),
        (&json!(0), &json!(100 * (finishers + 2)))
    );
    assert_eq!(mismatches(&status), ["chancer submitted_without_work"]);
    assert_eq!(
        project.count("platform_calls WHERE result IS NULL").await,
        1,
        "the killed call was recorded first"
    );
}

#[tokio::test]
async fn only_people_whom_prolific_sent_get_in_and_polling_frees_their_leases() {
    let run = Recruiting::published(1).await;
    let real = run.prolific.accept("real");
    run.prolific.accept("gone");
    run.prolific.set_status("gone", "RETURNED");
    for (participant, session) in [
        ("other", "session-real"),
        ("real", "made-up"),
        ("real", "../users/me"),
        ("gone", "session-gone"),
    ] {
        let query = json!({ "PROLIFIC_PID": participant, "SESSION_ID": session, "prolific_token": "a.b.c" });
        let start = http().post(format!(
            "{}/api/v1/crowd/{}/assignments",
            run.server.url,
            run.key()
        ));
        assert_eq!(
            start.json(&query).send().await.unwrap().status(),
            403,
            "{query}"
        );
    }
    assert_eq!(run.project.count("workers").await, 0);

    let worker = Worker::arrive_with(&run.server, &run.key(), real.clone()).await;
    assert_eq!(
        Worker::arrive_with(&run.server, &run.key(), real)
            .await
            .tasks(),
        worker.tasks(),
        "reopening the link resumes"
    );
    run.prolific.set_status("real", "TIMED-OUT");
    eventually("polling has freed the lease", async || {
        run.leased().await == 0
    })
    .await;
}

#[tokio::test]
async fn each_ending_has_its_code_and_only_unpaid_ones_ask_for_a_return() {
    let run = Recruiting::published(86_400).await;
    let (project, prolific) = (&run.project, &run.prolific);
    let hand_in = |participant: &str, receipt: &Value| {
        let url = format!(
            "https://app.prolific.com/submissions/complete?cc={}",
            receipt["code"].as_str().unwrap()
        );
        assert_eq!(receipt["redirect_url"], url);
        prolific.submit(participant, &receipt["code"])
    };
    project.run("study set s --attention-checks 2");
    let careless = run.arrive("careless").await;
    for task in careless.tasks() {
        careless
            .answer(
                &task,
                if task["prompt"].to_string().contains("tall") {
                    "shiny"
                } else {
                    "tall"
                },
                0,
            )
            .await;
    }
    assert_eq!(
        hand_in("careless", &careless.post("finish", json!({})).await.1),
        "FAILED_ATTENTION_CHECK"
    );

    project.write("consent.txt", "May we?");
    project.write("check.toml", crate::way_in::COMPREHENSION);
    project.run("study set s --consent consent.txt --comprehension check.toml");
    let mut declining = run.arrive("declining").await;
    declining
        .step("consent", json!({ "agree": false, "version": 1 }))
        .await;
    assert_eq!(
        hand_in("declining", &declining.assignment["receipt"]),
        "NO_CONSENT"
    );
    let mut confused = run.arrive("confused").await;
    confused
        .step("consent", json!({ "agree": true, "version": 1 }))
        .await;
    for attempt in [1, 2] {
        confused
            .step(
                "practice",
                json!({ "attempt": attempt, "answers": ["wrong"] }),
            )
            .await;
    }
    hand_in("confused", &confused.assignment["receipt"]);
    let undecided = run.arrive("undecided").await;
    assert_eq!(
        undecided.post("finish", json!({})).await.0,
        409,
        "no pay for skipping the way in"
    );
    prolific.set_status("undecided", "RETURNED");
    prolific.accept("surplus");
    project.refuses("study close s", "Pause or stop the study there first");
    project.run("prolific pause s");
    project.run("study close s");
    project.refuses("prolific resume s", "Open it first");
    undecided.answer_all("tall").await;
    hand_in(
        "surplus",
        &run.open("surplus", "session-surplus")
            .await
            .answer_all("tall")
            .await,
    );

    assert_eq!(
        project.json("prolific status s")["submissions"],
        json!({ "awaiting_review": 2, "returned": 3 })
    );
    project.run("prolific approve s --yes");
    assert_eq!(
        Vec::from_iter(run.received().into_keys()),
        ["careless", "surplus"]
    );
}

#[tokio::test]
async fn bonuses_sent_at_once_are_paid_once_and_the_budget_holds() {
    let run = Recruiting::published(86_400).await;
    let project = &run.project;
    run.take_part("a").await;
    run.take_part("b").await;
    project.write("bonus.csv", "Worker;Amount\na;1,50\nb;0,29\n");
    let send = |_| {
        project
            .command("prolific bonus s --reason care --file bonus.csv --yes")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut command in Vec::from_iter((0..4).map(send)) {
        command.wait().unwrap();
    }
    project.refuses(
        "prolific bonus s --reason more --each 40 --yes",
        "Raise the budget",
    );
    project.write("bonus.csv", "worker,amount\na,1\nnobody,1\n");
    project.refuses(
        "prolific bonus s --reason more --file bonus.csv --yes",
        "\"nobody\" has no submission",
    );
    assert_eq!(
        run.received(),
        BTreeMap::from([("a".into(), vec![150]), ("b".into(), vec![29])])
    );
    assert_eq!(
        project.json("prolific status s")["committed"]["minor"],
        1120 + 239
    );
}

#[tokio::test]
async fn each_disagreement_between_the_two_sides_is_shown() {
    let run = Recruiting::published(86_400).await;
    let (project, prolific) = (&run.project, &run.prolific);
    for (participant, status) in [
        ("waiting", "ACTIVE"),
        ("rejected", "REJECTED"),
        ("screened", "SCREENED OUT"),
        ("twice", "RETURNED"),
    ] {
        run.arrive(participant).await.answer_all("tall").await;
        prolific.set_status(participant, status);
    }
    // Answers everything, and never presses Finish.
    let hasty = run.arrive("hasty").await;
    for task in hasty.tasks() {
        hasty.answer(&task, "tall", 0).await;
    }
    prolific.submit("hasty", &json!("NOCODE"));
    assert!(mismatches(&project.json("prolific status s")).contains(&"hasty wrong_code".into()));
    project.run("prolific approve s --yes");
    assert_eq!(
        Vec::from_iter(run.received().into_keys()),
        ["hasty", "twice"]
    );

    prolific.set_status("twice", "APPROVED");
    let expected = [
        "rejected rejected_but_counted",
        "screened other_status",
        "twice paid_twice",
        "waiting not_submitted",
    ];
    assert_eq!(mismatches(&project.json("prolific status s")), expected);
}

#[tokio::test]
async fn someone_who_comes_back_after_a_return_gets_work_and_one_bonus() {
    let run = Recruiting::published(86_400).await;
    run.arrive("again").await;
    run.prolific.set_status("again", "RETURNED");
    let bonus = "prolific bonus s --reason care --file bonus.csv --yes";
    run.project.write("bonus.csv", "worker,amount\nagain,1\n");
    run.project.run(bonus);
    run.prolific.state().submissions.push(json!({ "id": "a-second", "participant": "again", "study_id": "study0", "status": "ACTIVE" }));
    run.open("again", "a-second").await.answer_all("tall").await;
    assert_eq!(run.project.count("counted_answers").await, 3);
    run.project.run(bonus);
    assert_eq!(run.received()["again"], [100]);
}

#[tokio::test]
async fn a_dollar_account_is_priced_in_dollars() {
    let run = Recruiting::new(86_400).await;
    run.prolific.state().currency = Some("USD");
    run.project.run("prolific connect s");
    let status = run
        .project
        .json("prolific draft s --title Shoes --minutes 4");
    assert_eq!(status["reward"], json!({ "minor": 80, "currency": "USD" }));
}

#[tokio::test]
async fn a_token_is_in_no_message_table_or_export() {
    let mut run = Recruiting::published(86_400).await;
    run.take_part("a").await;
    run.project.run("prolific webhook s --workspace w1");
    run.project.run("export s --out out");
    let tables = "SELECT query_to_xml('SELECT * FROM ' || quote_ident(tablename), true, false, '')::text FROM pg_tables WHERE schemaname = 'public'";
    let mut everything = run.project.rows::<String>(tables).await.concat();
    for file in std::fs::read_dir(run.project.path("out")).unwrap() {
        everything += &std::fs::read_to_string(file.unwrap().path()).unwrap();
    }
    assert!(
        everything.contains("session-a")
            && !everything.contains(TOKEN)
            && !everything.contains(WEBHOOK_SECRET)
    );

    run.project
        .env
        .push(("PROLIFIC_API_TOKEN", "a-mistyped-token".into()));
    let said = String::from_utf8(run.project.output("prolific connect s").stderr).unwrap();
    assert!(
        said.contains("401") && !said.contains("a-mistyped-token"),
        "{said}"
    );
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_lead_drafts_publishes_and_pays_in_the_browser() {
    let run = Recruiting::new(86_400).await;
    let sign_in = run.server.announcement["sign_in"].as_str().unwrap();
    let browser = Browser::desktop().await;
    browser.open(sign_in).await;
    let send = async |form: &str, fields: &[(&str, &str)], asks: bool, outcome: &str| {
        for (name, text) in fields {
            let field = browser.find(&format!("#{form} [name={name}]")).await;
            field.clear().await.unwrap();
            field.send_keys(text).await.unwrap();
        }
        browser.click(&format!("#{form} button:last-child")).await;
        if asks {
            browser.client.accept_alert().await.unwrap();
        }
        browser.wait_for_text(outcome).await;
        browser.screenshot(&format!("prolific-{form}")).await;
    };

    browser
        .open(&format!("{}/studies/s/prolific", run.server.url))
        .await;
    send("connect", &[("token", TOKEN)], false, "Make a draft").await;
    send(
        "draft",
        &[("title", "<b>Shoes"), ("reward", "0.60"), ("budget", "20")],
        false,
        "Publish for 11.20 GBP",
    )
    .await;
    assert!(
        browser.text().await.contains("<b>Shoes")
            && !browser.client.source().await.unwrap().contains(TOKEN)
    );
    send("publish", &[], true, "Nobody has taken a place yet").await;
    for participant in ["a", "b", "c"] {
        run.take_part(participant).await;
    }
    run.prolific.set_status("c", "TIMED-OUT");
    browser.click("form[action$=syncs] button").await;
    browser.wait_for_text("timed out on Prolific").await;
    browser.screenshot("prolific-running").await;
    send("approve", &[], true, "0 still to pay").await;
    send(
        "bonus",
        &[("each", "0.29"), ("reason", "care"), ("participants", "b")],
        true,
        "The bonuses are sent",
    )
    .await;
    assert_eq!(
        Vec::from_iter(run.received().into_values()),
        [vec![60], vec![60, 29], vec![60]]
    );

    browser
        .open(&format!("{}/studies/s/launch", run.server.url))
        .await;
    browser.click("form[action$=links] summary").await;
    browser
        .find("[name=invitee]")
        .await
        .send_keys("ann\n")
        .await
        .unwrap();
    browser.wait_for_text("For ann").await;
    browser.click("form[action$=links] summary").await;
    browser.screenshot("launch-links").await;
}
