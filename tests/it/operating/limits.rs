//! What the server refuses, and what it tells its operator.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Project, Server, Worker, eventually, http};

async fn get(server: &Server, path: &str, forwarded_for: Option<&str>) -> reqwest::Response {
    let request = http().get(format!("{}{path}", server.url));
    let request = forwarded_for.into_iter().fold(request, |request, from| {
        request.header("X-Forwarded-For", from)
    });
    request.send().await.unwrap()
}

/// Whether any of 200 requests in a row is told to slow down.
async fn is_slowed(server: &Server, address: impl Fn(usize) -> String) -> bool {
    for n in 0..200 {
        let response = get(server, "/assets/crowd/dom.js", Some(&address(n))).await;
        if response.status() == 429 {
            return response.headers().contains_key("retry-after");
        }
    }
    false
}

#[tokio::test]
async fn rates_are_by_address_and_a_proxy_is_believed_only_when_trusted() {
    let (project, each_its_own) = (Project::new(), |n| format!("198.51.100.{n}"));
    assert!(is_slowed(&project.serve("--rate-limit 1"), each_its_own).await);
    assert!(
        !is_slowed(
            &project.serve("--rate-limit 1 --no-rate-limit"),
            each_its_own
        )
        .await
    );
    let behind_proxy = project.serve("--rate-limit 1 --trusted-proxy 127.0.0.1");
    assert!(!is_slowed(&behind_proxy, each_its_own).await);
    assert!(is_slowed(&behind_proxy, |n| format!("203.0.113.{n}, 198.51.100.250")).await);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_classroom_behind_one_address_meets_no_limit() {
    let project = Project::with_study(24, "");
    project.run("sample s --count 270");
    let (server, key) = (project.serve(""), project.link_key());
    let names = Vec::from_iter((0..90).map(|n| format!("pupil {n}")));
    let class = futures_util::future::join_all(
        names.iter().map(|name| Worker::arrive(&server, &key, name)),
    )
    .await;
    assert!(class.iter().all(|pupil| pupil.state() == "working"));
    futures_util::future::join_all(class.iter().map(|pupil| pupil.answer_all("tall"))).await;
    let oversized = class[0]
        .post(
            "answers",
            json!({ "task": "x".repeat(300_000), "answer": "tall" }),
        )
        .await;
    assert_eq!(oversized.0, 413);
}

#[tokio::test]
async fn a_stranger_who_never_answers_holds_few_leases_and_not_for_long() {
    let project = Project::with_study(12, "--batch 5");
    project.run("sample s --count 30");
    let (server, key) = (project.serve("--idle-leases 2"), project.link_key());
    let honest = Worker::arrive(&server, &key, "honest").await;
    assert_eq!(honest.answer(&honest.tasks()[0], "tall", 0).await, 200);
    let mut strangers = Vec::new();
    for name in ["a", "b", "c"] {
        strangers.push(Worker::arrive(&server, &key, name).await);
    }
    assert_eq!(
        Vec::from_iter(strangers.iter().map(Worker::state)),
        ["working", "working", "all_leased"]
    );
    assert_eq!(strangers[2].assignment["queued"], true);
    assert_eq!(
        strangers[2].post("finish", json!({})).await.0,
        409,
        "waiting a turn earns no pay"
    );

    project.rows::<bool>("UPDATE assignments SET first_answer_by = first_answer_by - interval '181 seconds' RETURNING true").await;
    let leased = async || {
        project
            .count("places WHERE assignment_id IS NOT NULL")
            .await
    };
    eventually("only the honest worker's lease is left", async || {
        leased().await == 4
    })
    .await;
    strangers[2].reload().await;
    assert_eq!(strangers[2].state(), "working");
    strangers[0].answer_all("tall").await;
    assert_eq!(
        project.count("counted_answers").await,
        6,
        "a slow reader's late answers count"
    );
}

#[tokio::test]
async fn overload_and_a_stuck_database_get_503_and_then_service_again() {
    let project = Project::with_study(4, "");
    let key = project.link_key();
    for (flags, refused) in [("--max-requests 4", 36), ("", 24)] {
        let server = project.serve(flags);
        let blocker = project.connect().await;
        blocker
            .batch_execute("BEGIN; LOCK TABLE links")
            .await
            .unwrap();
        let ask = || http().get(format!("{}/w/{key}", server.url)).send();
        let mut requests: tokio::task::JoinSet<_> = (0..40).map(|_| ask()).collect();
        // The others wait for the lock, which is held until these have been answered.
        for _ in 0..refused {
            let response = requests.join_next().await.unwrap().unwrap().unwrap();
            assert_eq!(response.status(), 503);
            assert_eq!(response.headers()["retry-after"], "1");
        }
        blocker.batch_execute("COMMIT").await.unwrap();
        requests.join_all().await;
        assert_eq!(ask().await.unwrap().status(), 200);
    }
}

#[tokio::test]
async fn metrics_and_the_log_count_requests_and_hold_no_key() {
    let project = Project::with_study(4, "");
    project.run("sample s --count 3");
    let mut command =
        project.command("--json --log-format json --log-level info serve --bind 127.0.0.1:0");
    command.stderr(Stdio::from(
        std::fs::File::create(project.path("log")).unwrap(),
    ));
    let (server, key) = (Server::start(command), project.link_key());
    Worker::arrive(&server, &key, "ann")
        .await
        .answer_all("tall")
        .await;

    assert_eq!(get(&server, "/readyz", None).await.status(), 200);
    assert_eq!(
        get(&server, "/metrics", Some("198.51.100.7"))
            .await
            .status(),
        403
    );
    let metrics = get(&server, "/metrics", None).await.text().await.unwrap();
    assert!(
        metrics.contains("prominent_requests_total{area=\"answers\",status=\"200\"} 3\n"),
        "{metrics}"
    );

    let log = std::fs::read_to_string(project.path("log")).unwrap();
    let first: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert_eq!(
        (&first["route"], &first["status"]),
        (&json!("/api/v1/crowd/{key}/assignments"), &json!(200))
    );
    assert!(!log.contains(&key));
}

#[test]
fn completions_are_a_script_that_bash_runs() {
    let project = Project::with_private_cluster();
    let script = project.write("completions", project.run("completions bash"));
    let ask = "source $0; COMP_WORDS=(prominent back); COMP_CWORD=1; _prominent prominent back prominent; echo $COMPREPLY";
    let output = std::process::Command::new("bash")
        .args(["-c", ask])
        .arg(script)
        .output()
        .unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "backup\n");
}

#[tokio::test]
async fn a_proxy_that_is_not_trusted_is_named_in_the_log_once() {
    let project = Project::new();
    for (flags, warnings) in [("", 1), ("--trusted-proxy 127.0.0.1", 0)] {
        let mut command = project.command(&format!("--json serve --bind 127.0.0.1:0 {flags}"));
        command.stderr(std::fs::File::create(project.path("log")).unwrap());
        let server = Server::start(command);
        let count = || {
            std::fs::read_to_string(project.path("log"))
                .unwrap()
                .matches("--trusted-proxy 127.0.0.1")
                .count()
        };
        get(&server, "/healthz", None).await;
        assert_eq!(count(), 0);
        for _ in 0..3 {
            get(&server, "/healthz", Some("198.51.100.7")).await;
        }
        assert_eq!(count(), warnings);
    }
}

#[tokio::test]
async fn a_body_that_stops_or_trickles_is_cut_off_and_a_slow_upload_is_not() {
    let project = Project::with_study(2, "");
    let (server, token) = (
        project.serve(""),
        project.json("account token")["token"].clone(),
    );
    // Sends `start`, and then `piece` every second for 25 seconds or until there is a reply.
    let send = async |route: &str, kind: &str, start: &str, piece: &str, end: &str| {
        let head = format!(
            "{route} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n{start}",
            token.as_str().unwrap(),
            start.len() + 25 * piece.len() + end.len()
        );
        let mut stream = tokio::net::TcpStream::connect(server.url.replace("http://", ""))
            .await
            .unwrap();
        stream.write_all(head.as_bytes()).await.unwrap();
        let mut status = [0; 12];
        for _ in 0..25 {
            let _ = stream.write_all(piece.as_bytes()).await;
            if tokio::time::timeout(Duration::from_secs(1), stream.read_exact(&mut status))
                .await
                .is_ok()
            {
                return status;
            }
        }
        stream.write_all(end.as_bytes()).await.unwrap();
        stream.read_exact(&mut status).await.unwrap();
        status
    };
    let (json, form) = ("application/json", "multipart/form-data; boundary=b");
    let file = "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.csv\"\r\n\r\nleft,right\n";
    let (import, end) = ("POST /api/v1/studies/s/imports?kind=pairs", "\r\n--b--\r\n");
    let rows = "img000.png,img001.png\n".repeat(400);
    let statuses = tokio::join!(
        send("POST /api/v1/crowd/answers", json, "{", " ", "}"),
        send("PATCH /api/v1/studies/s/settings", json, "{", "", "}"),
        send(import, form, file, "\n", end),
        send(import, form, file, &rows, end),
    );
    let late = *b"HTTP/1.1 408";
    assert_eq!(statuses, (late, late, late, *b"HTTP/1.1 200"));
}
