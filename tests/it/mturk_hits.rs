//! Writing HITs, and taking in MTurk's verdicts on them.

use std::process::Command;

use serde_json::{Value, json};

use crate::mturk_results::listed;
use crate::support::{Project, Server, Worker};

/// A study with an HTTPS address, and a server.
fn offering(pairs: usize, flags: &str) -> (Project, Server) {
    let project = Project::with_study(12, flags);
    project.run(&format!("sample s --count {pairs}"));
    let server = project.serve("--no-rate-limit");
    // The last server to start sets the address. Tests talk only to the first, on loopback.
    drop(project.serve("--public-url https://crowd.example.org"));
    (project, server)
}

fn requests(project: &Project) -> Vec<Value> {
    let read = |n| std::fs::read(project.path(format!("hits/hit-{n:04}.json"))).ok();
    let files = (1..).map_while(read);
    files
        .map(|file| serde_json::from_slice(&file).unwrap())
        .collect()
}

/// Does one assignment, and returns it as MTurk would list it.
async fn work(project: &Project, server: &Server, id: &str, worker: &str, status: &str) -> Value {
    let link = project.json("link s --platform mturk");
    let query =
        json!({ "assignmentId": id, "workerId": worker, "turkSubmitTo": "https://www.mturk.com" });
    let arrived = Worker::arrive_with(server, link["key"].as_str().unwrap(), query).await;
    assert_eq!(arrived.state(), "working");
    let receipt = arrived.answer_all("tall").await;
    listed(
        id,
        worker,
        status,
        &[
            ("code", receipt["code"].as_str().unwrap()),
            ("outcome", "completed"),
        ],
    )
}

fn import(project: &Project, assignments: &[&Value]) -> Value {
    project.write("in.json", json!({ "Assignments": assignments }).to_string());
    project.json("import s mturk in.json")
}

#[tokio::test]
async fn the_hits_give_every_task_its_judges() {
    let (project, server) = offering(5, "--judges 3 --batch 2");
    let written = project.json("mturk hits s --reward 0.58 --out hits");
    let figures = [
        "hits",
        "assignments",
        "rewards_cents",
        "fees_cents",
        "total_cents",
    ];
    assert_eq!(
        figures.map(|name| written[name].as_i64().unwrap()),
        [3, 9, 522, 108, 630]
    );
    let question = std::fs::read_to_string(project.path("hits/question.xml")).unwrap();
    assert!(question.contains("<ExternalURL>https://crowd.example.org/w/"));

    for (hit, request) in requests(&project).iter().enumerate() {
        assert_eq!(
            [&request["Reward"], &request["Question"]],
            ["0.58", &question]
        );
        for judge in 0..request["MaxAssignments"].as_i64().unwrap() {
            work(
                &project,
                &server,
                &format!("H{hit}J{judge}"),
                &format!("A{judge}"),
                "Submitted",
            )
            .await;
        }
    }
    assert_eq!(project.count("counted_answers").await, 15);
    project.refuses("mturk hits s --reward 0.58 --out hits", "nothing to offer");
}

#[test]
fn a_rerun_names_the_same_hits_and_a_new_round_others() {
    let (project, _server) = offering(5, "--batch 2");
    let tokens = |flags: &str| {
        project.run(&format!("mturk hits s --out hits {flags}"));
        let requests = requests(&project).into_iter();
        Vec::from_iter(requests.map(|request| request["UniqueRequestToken"].clone()))
    };
    let first = tokens("--reward 1");
    assert!(first.len() == 3 && first[0] != first[1]);
    let record = project.write("hits/hit-0003.json.posted", "{}");
    assert_eq!(tokens("--reward 2 --title Other"), first);
    assert_eq!(tokens("--reward 1 --assignments 7"), first[..1]);
    assert!(record.exists());
    assert!(
        tokens("--reward 1 --round 2")
            .iter()
            .all(|token| !first.contains(token))
    );
}

#[test]
fn a_cap_on_workers_means_fewer_and_larger_hits() {
    let (project, _server) = offering(6, "--batch 2 --max-tasks 3");
    let written = project.json("mturk hits s --reward 1 --out hits");
    assert_eq!(
        [
            &written["hits"],
            &written["assignments"],
            &written["fees_cents"]
        ],
        [1, 21, 21 * 40]
    );
}

#[test]
fn what_mturk_would_refuse_is_not_written() {
    let plain = Project::with_study(2, "");
    plain.refuses("mturk hits s --reward 1", "only HTTPS");

    let (project, _server) = offering(2, "");
    for (flags, message) in [
        ("--reward 0", "from 0.01"),
        (
            &format!("--reward 1 --title {}", "x".repeat(129)),
            "shorten it to 128",
        ),
        ("--reward 1 --duration 29s", "from 30 to"),
        ("--reward 1 --lifetime 366d", "to 31536000"),
        ("--reward 1 --auto-approval 31d", "to 2592000"),
        ("--reward 1 --min-approval 101", "to 100"),
        ("--reward 1 --countries USA", "two-letter"),
        ("--reward 1 --assignments 0", "from 1 to"),
    ] {
        project.refuses(&format!("mturk hits s --out hits {flags}"), message);
    }
    assert_eq!(
        project
            .output("mturk hits s --out hits --reward 0.015")
            .status
            .code(),
        Some(2)
    );
    project.run("study pause s");
    project.refuses("mturk hits s --out hits --reward 1", "paused");
    assert!(!project.path("hits").exists());
}

#[test]
#[ignore = "needs Python with botocore"]
fn requests_fit_botocores_model_of_the_service() {
    let (project, _server) = offering(2, "");
    project.run("mturk hits s --out hits --reward 0.5 --min-approval 95 --min-approved 100 --countries us,GB");
    let check = |request: &Value| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/check_hits.py");
        let file = project.write("request.json", request.to_string());
        let output = Command::new("python3")
            .arg(script)
            .arg(file)
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let mut request = requests(&project).remove(0);
    assert_eq!(
        request["QualificationRequirements"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert_eq!(check(&request), "1 valid\n");
    request["Reward"] = "0.505".into();
    assert!(check(&request).contains("is no CurrencyAmount"));
    request["Reward"] = 0.5.into();
    assert!(check(&request).contains("Invalid type for parameter Reward"));
}

#[tokio::test]
async fn a_rejection_reopens_its_places_and_an_approval_restores_the_work() {
    let (project, server) = offering(2, "--judges 2");
    // MTurk gives a returned assignment's id to the next worker.
    let kept = work(&project, &server, "X1", "AKEPT", "Approved").await;
    let mut judged = work(&project, &server, "X1", "AJUDGED", "Rejected").await;
    let report = import(&project, &[&kept, &judged]);
    assert_eq!(
        [&report["added"], &report["changed"], &report["unchanged"]],
        [0, 1, 1]
    );
    let counted =
        "SELECT DISTINCT external_id FROM counted_answers a JOIN workers w ON w.id = a.worker_id";
    assert_eq!(project.rows::<String>(counted).await, ["AKEPT"]);
    assert_eq!(
        project.json("mturk hits s --reward 1 --round 2")["assignments"],
        1
    );

    judged["AssignmentStatus"] = "Approved".into();
    assert_eq!(import(&project, &[&judged])["changed"], 1);
    assert_eq!(project.count("counted_answers").await, 4);
}

#[tokio::test]
async fn what_mturk_has_and_the_study_does_not_is_shown() {
    let (project, server) = offering(1, "");
    work(&project, &server, "X1", "AONE", "Submitted").await;
    let fields = [("code", "GUESSED"), ("outcome", "completed")];
    let (guessed, stranger) = (
        listed("X1", "AONE", "Submitted", &fields),
        listed("X2", "ATWO", "Submitted", &fields),
    );
    let notes = import(&project, &[&guessed, &stranger])["notes"].to_string();
    assert!(
        notes.contains("never saw: X2 by ATWO")
            && notes.contains("did not give for it: X1 by AONE"),
        "{notes}"
    );
    project.write("other.json", json!([stranger]).to_string());
    project.refuses("import s mturk other.json", "none of their assignments");
}
