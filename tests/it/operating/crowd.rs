//! Workers who, like the page, send each request again until it is answered.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::support::{Project, eventually, http};

const WORKERS: usize = 16;

pub struct Crowd {
    shared: Arc<Shared>,
    workers: JoinSet<()>,
}

struct Shared {
    http: reqwest::Client,
    url: String,
    /// Each answer is told apart by a number of its own, sent as its time.
    serial: AtomicI32,
    acknowledged: Mutex<BTreeMap<i32, String>>,
    setbacks: AtomicUsize,
    hurry: AtomicBool,
}

impl Crowd {
    pub fn arrive(url: &str, key: &str) -> Self {
        let shared = Arc::new(Shared {
            http: http(),
            url: url.into(),
            serial: 0.into(),
            acknowledged: Mutex::default(),
            setbacks: 0.into(),
            hurry: false.into(),
        });
        let workers = (0..WORKERS)
            .map(|_| work(shared.clone(), key.to_owned()))
            .collect();
        Self { shared, workers }
    }

    /// Requests that failed and were sent again.
    pub fn setbacks(&self) -> usize {
        self.shared.setbacks.load(SeqCst)
    }

    pub async fn gets_on(&self) {
        let votes = || self.shared.acknowledged.lock().unwrap().len();
        let wanted = votes() + 2 * WORKERS;
        eventually("more votes are acknowledged", async || votes() >= wanted).await;
    }

    /// Lets the study finish, and holds what is stored to what was acknowledged.
    pub async fn finish(self, project: &Project) {
        self.shared.hurry.store(true, SeqCst);
        let done = tokio::time::timeout(Duration::from_secs(240), self.workers.join_all());
        done.await.expect("the study finishes");
        let counted: Vec<(i32, String)> = project
            .rows("SELECT elapsed_ms, value FROM counted_answers ORDER BY 1")
            .await;
        let acknowledged = Vec::from_iter(self.shared.acknowledged.lock().unwrap().clone());
        assert!(
            counted == acknowledged,
            "{} counted, {} acknowledged",
            counted.len(),
            acknowledged.len()
        );
        assert_eq!(
            project.count("answers").await,
            counted.len() as i64,
            "a vote was stored twice"
        );
        let whole = "(SELECT FROM counted_answers GROUP BY task_id HAVING count(*) = 7 AND count(DISTINCT worker_id) = 7) t";
        assert_eq!(project.count(whole).await, project.count("tasks").await);
        project.run("check");
    }
}

async fn work(shared: Arc<Shared>, key: String) {
    let next = || shared.serial.fetch_add(1, SeqCst);
    loop {
        let arrival = json!({ "worker": format!("w{}", next()), "visit": "1" });
        let assignment = shared
            .insist(&format!("{key}/assignments"), "", arrival)
            .await;
        if assignment["state"] != "working" {
            // What others have leased, they finish.
            return;
        }
        let token = assignment["token"].as_str().unwrap();
        for task in assignment["tasks"].as_array().unwrap() {
            let serial = next();
            let choice = task["options"][serial as usize % 10]["id"]
                .as_str()
                .unwrap();
            let answer = json!({ "task": task["id"], "answer": choice, "elapsed_ms": serial });
            shared.insist("answers", token, answer).await;
            shared
                .acknowledged
                .lock()
                .unwrap()
                .insert(serial, choice.to_owned());
            if !shared.hurry.load(SeqCst) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        }
        shared.insist("finish", token, json!({})).await;
    }
}

impl Shared {
    async fn insist(&self, route: &str, token: &str, body: Value) -> Value {
        loop {
            let request = self.http.post(format!("{}/api/v1/crowd/{route}", self.url));
            if let Ok(response) = request.bearer_auth(token).json(&body).send().await {
                let (status, says_when) = (
                    response.status(),
                    response.headers().contains_key("retry-after"),
                );
                match response.json::<Value>().await {
                    Ok(reply) if status == 200 => return reply,
                    Ok(reply) => assert!(status == 503 && says_when, "{route}: {reply}"),
                    Err(_) => {}
                }
            }
            self.setbacks.fetch_add(1, SeqCst);
            tokio::time::sleep(Duration::from_millis(30)).await;
        }
    }
}
