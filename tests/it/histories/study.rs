//! A small study under a real server: what its lead can do, and what its database holds.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::model::{Counts, Pair};
use crate::leads::client::{Client, succeeded};
use crate::support::{Project, Server, Worker, eventually};

/// Few, so that votes agree and early stopping has something to do.
pub const CHOICES: [&str; 3] = ["tall", "tall", "shiny"];

/// The id that one of the choices had when the task was shown.
pub fn option(task: &Value, choice: &str) -> String {
    let mut ids = task["options"]
        .as_array()
        .unwrap()
        .iter()
        .map(|option| option["id"].as_str().unwrap());
    ids.find(|id| *id == choice || (*id, choice) == ("high", "tall"))
        .unwrap()
        .to_owned()
}

async fn was_made(response: reqwest::Response) -> bool {
    let status = response.status().as_u16();
    assert!(
        [200, 204, 409].contains(&status),
        "{status}: {}",
        response.text().await.unwrap()
    );
    status != 409
}

fn picture(look: usize) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(16 + look as u32 % 64, 16 + look as u32 / 64)
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    png.into_inner()
}

pub struct Study {
    pub server: Server,
    pub project: Project,
    pub key: String,
    pub lead: Client,
    pub database: tokio_postgres::Client,
    /// Each image's number, by its address.
    images: RefCell<HashMap<String, usize>>,
    /// What the attribute "tall" is called now. Everything here gives it as "tall".
    pub tall: Cell<&'static str>,
}

pub fn image(number: usize) -> String {
    format!("img{number:03}.png")
}

fn number(name: &str) -> usize {
    name[3..6].parse().unwrap()
}

impl Study {
    pub async fn new(images: usize, pairs: usize, flags: &str) -> Self {
        let project = Project::with_study(images, flags);
        project.run(&format!("sample s --count {pairs}"));
        let (server, key) = (project.serve("--no-rate-limit"), project.link_key());
        let lead = Client::administrator(&project, &server);
        let study = Self {
            database: project.connect().await,
            project,
            server,
            key,
            lead,
            images: RefCell::default(),
            tall: Cell::new("tall"),
        };
        study.learn_images().await;
        study
    }

    async fn learn_images(&self) {
        let listed = self.lead.get("/studies/s/images").await;
        let entry = |image: &Value| {
            (
                image["url"].as_str().unwrap().to_owned(),
                number(image["name"].as_str().unwrap()),
            )
        };
        self.images
            .borrow_mut()
            .extend(listed["items"].as_array().unwrap().iter().map(entry));
    }

    pub async fn arrive(&self, worker: &str) -> Worker {
        Worker::arrive(&self.server, &self.key, worker).await
    }

    pub fn pair_of(&self, task: &Value) -> Pair {
        let [a, b] =
            [0, 1].map(|side| self.images.borrow()[task["images"][side].as_str().unwrap()]);
        (a.min(b), a.max(b))
    }

    /// A route below the study's.
    pub async fn change(&self, route: &str, body: Value) -> Value {
        self.lead
            .ok(&route.replacen(' ', " /studies/s", 1), body)
            .await
    }

    /// The same for a change that may be refused as a conflict. Returns whether it was made.
    pub async fn attempt(&self, route: &str, body: Value) -> bool {
        was_made(
            self.lead
                .send(&route.replacen(' ', " /studies/s", 1), body)
                .await,
        )
        .await
    }

    pub async fn rename_tall(&self) {
        let (old, new) = (
            self.tall.get(),
            if self.tall.get() == "tall" {
                "high"
            } else {
                "tall"
            },
        );
        self.change(
            "PUT /attributes/name",
            json!({ "name": old, "new_name": new }),
        )
        .await;
        self.tall.set(new);
    }

    /// `look` must be new each time. Returns whether it was replaced.
    pub async fn replace_image(&self, number: usize, look: usize) -> bool {
        let route = format!("PUT /studies/s/images/file?image={}", image(number));
        let made = was_made(
            self.lead
                .send_files(&route, &[("new.png", &picture(look))])
                .await,
        )
        .await;
        self.learn_images().await;
        made
    }

    /// Deletes an image if it can, and then adds another of its name.
    pub async fn delete_image(&self, number: usize, look: usize) -> bool {
        let made = self
            .attempt(
                "POST /images/deletion",
                json!({ "images": [image(number)] }),
            )
            .await;
        if made {
            succeeded(
                "upload",
                self.lead
                    .upload("/studies/s/images", &[(&image(number), &picture(look))])
                    .await,
            )
            .await;
            self.learn_images().await;
        }
        made
    }

    /// Neither may touch the original.
    pub async fn clone_and_delete(&self, name: &str) {
        self.change("POST /clones", json!({ "name": name, "tasks": true }))
            .await;
        self.lead
            .ok(&format!("POST /studies/{name}/deletion"), json!({}))
            .await;
    }

    /// Oldest first: all tasks, or those that offer an option.
    pub async fn pairs(&self, offering: Option<&str>) -> Vec<Pair> {
        let query = "SELECT least(l.name, r.name), greatest(l.name, r.name) FROM tasks t
            JOIN images l ON l.id = t.left_image JOIN images r ON r.id = t.right_image
            WHERE $1::text IS NULL OR $1 = ANY (options) ORDER BY t.id";
        let rows = self.database.query(query, &[&offering]).await.unwrap();
        rows.iter()
            .map(|row| (number(row.get(0)), number(row.get(1))))
            .collect()
    }

    pub async fn set_excluded(&self, worker: &str, excluded: bool) {
        let method = if excluded { "PUT" } else { "DELETE" };
        self.change(
            &format!("{method} /workers/{worker}/exclusion"),
            json!({ "reason": "test" }),
        )
        .await;
    }

    pub async fn set_withdrawn(&self, number: usize, withdrawn: bool) {
        self.change(
            "PATCH /images",
            json!({ "name": image(number), "withdrawn": withdrawn }),
        )
        .await;
    }

    /// Each row is a pair, and for votes the rest of the line. Returns the number to undo it by.
    pub async fn import(&self, kind: &str, rows: &[(Pair, String)]) -> i64 {
        let header = if kind == "votes" {
            "left,right,worker,attribute\n"
        } else {
            "left,right\n"
        };
        let lines = rows
            .iter()
            .map(|((left, right), rest)| format!("{},{},{rest}\n", image(*left), image(*right)));
        let file = header.to_owned() + &String::from_iter(lines);
        let path = format!("/studies/s/imports?kind={kind}");
        succeeded(
            &file,
            self.lead
                .upload(&path, &[("rows.csv", file.as_bytes())])
                .await,
        )
        .await["undo"]
            .as_i64()
            .unwrap()
    }

    /// Lets the worker's lease run out now, or with none, all leases.
    pub async fn lapse(&self, worker: Option<&Worker>) {
        let token = worker.map(|worker| worker.assignment["token"].as_str().unwrap());
        let expire = "UPDATE assignments SET expires_at = now()
                      WHERE token = coalesce($1, token) AND expires_at IS NOT NULL AND NOT released";
        eventually("the leases have ended", async || {
            let open = self.database.execute(expire, &[&token]).await.unwrap();
            self.database
                .batch_execute("SELECT release_expired()")
                .await
                .unwrap();
            open == 0
        })
        .await;
    }

    /// Each task's places, and its rule for stopping early.
    pub async fn stored(&self) -> BTreeMap<Pair, (Counts, Option<String>)> {
        let query = "SELECT least(l.name, r.name), greatest(l.name, r.name), t.stop_rule, p.slot IS NOT NULL, w.external_id, p.value
                     FROM tasks t JOIN images l ON l.id = t.left_image JOIN images r ON r.id = t.right_image
                     LEFT JOIN places p ON p.task_id = t.id LEFT JOIN workers w ON w.id = p.worker_id";
        let mut tasks = BTreeMap::new();
        for row in self.database.query(query, &[]).await.unwrap() {
            let pair = (number(row.get(0)), number(row.get(1)));
            let (counts, _) = tasks.entry(pair).or_insert((Counts::default(), row.get(2)));
            let value =
                row.get::<_, Option<String>>(5)
                    .map(|value| match value == self.tall.get() {
                        true => "tall".to_owned(),
                        false => value.replace("tall", "an old name"),
                    });
            match (row.get(4), value) {
                (Some(worker), Some(value)) => {
                    assert_eq!(counts.counted.insert(worker, value), None)
                }
                (Some(worker), None) => assert!(counts.leased.insert(worker)),
                _ => counts.free += usize::from(row.get::<_, bool>(3)),
            }
        }
        tasks
    }

    /// New workers come, each for all that they can get, until one gets nothing.
    pub async fn finish(&self) {
        if self.tall.get() != "tall" {
            self.rename_tall().await;
        }
        for n in 0..100 {
            for batch in 0.. {
                let worker = self.arrive(&format!("fresh-{n}")).await;
                match (worker.state(), batch) {
                    ("complete", 0) => return,
                    ("complete", _) => break,
                    (state, _) => assert_eq!(state, "working"),
                }
                worker.answer_all(CHOICES[n % CHOICES.len()]).await;
            }
        }
        panic!("the study never finishes");
    }
}
