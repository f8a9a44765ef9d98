//! Leads change everything while a crowd works. No request may fail, and no answer may be lost.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use futures_util::future::{join_all, join3};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::study::{CHOICES, Study, option};
use crate::support::Worker;

/// The study has one more, which only a deletion names.
const IMAGES: usize = 20;
const JUDGES: usize = 4;
const WORKERS: usize = 10;
const LEADS: usize = 2;
const CHANGES_EACH: usize = 50;

struct Race {
    study: Study,
    leads_left: Cell<usize>,
    /// Each worker who has come, and each lead's own, so that no two leads erase the same.
    arrived: [RefCell<Vec<String>>; LEADS],
    /// Each answer is told apart by a number of its own, sent as its time.
    serial: Cell<i32>,
    acknowledged: RefCell<Vec<(String, i32)>>,
    erased: RefCell<BTreeSet<String>>,
}

#[tokio::test]
async fn leads_and_a_crowd_at_once_never_deadlock_and_the_study_finishes() {
    for seed in super::seeds(2) {
        println!("seed {seed}");
        let race = Race {
            study: Study::new(IMAGES + 1, 150, &format!("--batch 6 --judges {JUDGES}")).await,
            leads_left: LEADS.into(),
            arrived: Default::default(),
            serial: 0.into(),
            acknowledged: RefCell::default(),
            erased: RefCell::default(),
        };
        let rng = |who: usize| ChaCha8Rng::seed_from_u64(seed * 100 + who as u64);
        let crowd = join_all((0..WORKERS).map(|n| race.work(n, rng(n))));
        join3(
            race.let_leases_lapse(),
            crowd,
            join_all((0..LEADS).map(|n| race.lead(n, rng(WORKERS + n)))),
        )
        .await;
        race.finish().await;
    }
}

impl Race {
    /// The next worker to arrive ends them.
    async fn let_leases_lapse(&self) {
        let expire = "UPDATE assignments SET expires_at = now() WHERE id IN (
                          SELECT id FROM assignments WHERE expires_at > now() AND id % 2 = 0 FOR NO KEY UPDATE SKIP LOCKED)";
        while self.leads_left.get() > 0 {
            self.study.database.batch_execute(expire).await.unwrap();
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    }

    async fn work(&self, n: usize, mut rng: ChaCha8Rng) {
        for round in (0..).take_while(|_| self.leads_left.get() > 0) {
            // Each name comes twice, so that a late answer can meet its worker's next lease.
            let name = format!("crowd-{n}-{}", round / 2);
            let worker = self.study.arrive(&name).await;
            if round % 2 == 1 {
                self.arrived[n % LEADS].borrow_mut().push(name.clone());
            }
            for task in worker.tasks() {
                self.serial.set(self.serial.get() + 1);
                let serial = self.serial.get();
                let (route, body) = match rng.random_range(0..20) {
                    0 => break,
                    1 => ("reports", json!({ "task": task["id"], "reason": "broken" })),
                    _ => (
                        "answers",
                        json!({ "task": task["id"], "answer": option(&task, CHOICES.choose(&mut rng).unwrap()), "elapsed_ms": serial }),
                    ),
                };
                match worker.post(route, body).await {
                    (200, _) if route == "answers" => {
                        self.acknowledged.borrow_mut().push((name.clone(), serial))
                    }
                    (200, _) => {}
                    // Its lease had run out, and a lead has removed the task or replaced its image.
                    (404, _) if self.has_lapsed(&worker).await => {}
                    (401, _) if self.erased.borrow().contains(&name) => break,
                    failure => panic!("{route}: {failure:?}"),
                }
            }
        }
    }

    async fn lead(&self, n: usize, mut rng: ChaCha8Rng) {
        let study = &self.study;
        for round in 0..CHANGES_EACH {
            // The newest are the ones who are still at work.
            let worker = self.arrived[n]
                .borrow()
                .iter()
                .rev()
                .take(8)
                .nth(rng.random_range(0..8))
                .cloned();
            let right = rng.random_range(1..IMAGES);
            let pair = (rng.random_range(0..right), right);
            match (rng.random_range(0..17), worker) {
                (0..=2, Some(worker)) => {
                    study.set_excluded(&worker, true).await;
                    if rng.random() {
                        study.set_excluded(&worker, false).await;
                    }
                }
                (3, Some(worker)) => {
                    self.arrived[n]
                        .borrow_mut()
                        .retain(|other| *other != worker);
                    self.erased.borrow_mut().insert(worker.clone());
                    study
                        .change(&format!("DELETE /workers/{worker}"), Value::Null)
                        .await;
                }
                (4, _) => {
                    study.set_withdrawn(right, true).await;
                    study.set_withdrawn(right, false).await;
                }
                (5, _) => {
                    let votes = study
                        .import("votes", &[(pair, format!("file-{n}-{round},shiny"))])
                        .await;
                    let pairs = study.import("pairs", &[((0, right), String::new())]).await;
                    if rng.random() {
                        study
                            .attempt(&format!("POST /undo/{pairs}"), json!({}))
                            .await;
                        study
                            .change(&format!("POST /undo/{votes}"), json!({}))
                            .await;
                    }
                }
                (6, _) => {
                    let change = json!({ "name": "formal", "retired": rng.random::<bool>(), "new_version": true });
                    study.change("PUT /attributes/retirement", change).await;
                }
                (7, _) => {
                    for state in [["paused", "closed"].choose(&mut rng).unwrap(), &"open"] {
                        study.change("PUT /state", json!({ "state": state })).await;
                    }
                }
                (10.., _) => self.reconsider(n, round, &mut rng).await,
                _ => {
                    for rule in [Some("lead-of-two"), None] {
                        study
                            .change("PATCH /settings", json!({ "early_stopping": rule }))
                            .await;
                    }
                }
            }
        }
        self.leads_left.set(self.leads_left.get() - 1);
    }

    /// Only the first lead renames and deletes what the other would name.
    async fn reconsider(&self, n: usize, round: usize, rng: &mut ChaCha8Rng) {
        let (study, look) = (&self.study, round * LEADS + n);
        match (rng.random_range(0..7), n) {
            (0, _) => drop(
                study
                    .change(
                        "POST /tasks/removal",
                        json!({ "keep": rng.random_range(120..150) }),
                    )
                    .await,
            ),
            (1, _) => drop(
                study
                    .change(
                        "PUT /tasks/judges",
                        json!({ "judges": rng.random_range(1..=JUDGES) }),
                    )
                    .await,
            ),
            (2, _) => drop(study.replace_image(rng.random_range(0..IMAGES), look).await),
            (3, _) => study.clone_and_delete(&format!("copy-{n}")).await,
            (4, 0) => study.rename_tall().await,
            (5, 0) => {
                study
                    .attempt(
                        "POST /attributes",
                        json!({ "list": "spare", "new_version": true }),
                    )
                    .await;
                study
                    .attempt("POST /attributes/deletion", json!({ "name": "spare" }))
                    .await;
                study.delete_image(IMAGES, look).await;
            }
            _ => {
                let extras = &["no-difference", "other"][..rng.random_range(0..=2)];
                let change = json!({ "prompts": { "prominence": format!("Wording {look}?") }, "extra_options": extras });
                study.change("PATCH /settings", change).await;
            }
        }
    }

    async fn has_lapsed(&self, worker: &Worker) -> bool {
        let query = "SELECT released FROM assignments WHERE token = $1";
        let token = worker.assignment["token"].as_str();
        let row = self
            .study
            .database
            .query_opt(query, &[&token])
            .await
            .unwrap();
        // An erasure changes the token.
        row.is_none_or(|row| row.get(0))
    }

    async fn finish(self) {
        let study = &self.study;
        study
            .change("PUT /tasks/judges", json!({ "judges": JUDGES }))
            .await;
        study.project.run("check");
        study.lapse(None).await;
        study.finish().await;
        for (pair, (counts, rule)) in study.stored().await {
            let crowd = counts
                .counted
                .keys()
                .filter(|name| !name.starts_with("file"))
                .count();
            let fewest = if rule.is_some() { 2 } else { JUDGES };
            assert!(
                counts.counted.len() >= fewest && crowd <= JUDGES,
                "{pair:?}: {counts:?}"
            );
        }
        study.project.run("check");

        let query =
            "SELECT w.external_id, a.elapsed_ms FROM answers a JOIN workers w ON w.id = a.worker_id
                     WHERE w.external_id LIKE 'crowd%' ORDER BY a.elapsed_ms";
        let rows = study.database.query(query, &[]).await.unwrap();
        let stored = Vec::from_iter(
            rows.iter()
                .map(|row| (row.get::<_, String>(0), row.get::<_, i32>(1))),
        );
        let mut acknowledged = self.acknowledged.take();
        acknowledged.retain(|(name, _)| !self.erased.borrow().contains(name));
        acknowledged.sort_by_key(|answer| answer.1);
        assert!(
            !stored.is_empty() && stored == acknowledged,
            "{} of {}",
            stored.len(),
            acknowledged.len()
        );
        let deadlocked = "pg_stat_database WHERE datname = current_database() AND deadlocks > 0";
        assert_eq!(study.project.count(deadlocked).await, 0);
    }
}
