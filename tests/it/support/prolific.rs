//! A stand-in for Prolific on loopback, written from its published API. It can be told to misbehave.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::web::{self, Bytes, Data, Query};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use serde_json::{Value, json};

pub const TOKEN: &str = "the-accounts-secret-token";
pub const WEBHOOK_SECRET: &str = "the-workspaces-secret";
/// Far below what is asked for, so that every listing has pages.
const PAGE: usize = 4;

pub struct StandIn {
    pub origin: String,
    state: Data<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub studies: Vec<Value>,
    pub submissions: Vec<Value>,
    /// Every payment made: the participant, and the amount in pence.
    pub payouts: Vec<(String, i64)>,
    pub webhook: Option<String>,
    pub currency: Option<&'static str>,
    /// Each is used up by the first call whose method and path contain its text.
    pub faults: Vec<(&'static str, Fault)>,
    batches: Vec<String>,
    unconfirmed_webhook: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Fault {
    /// Answers with this status and does nothing.
    Refuse(u16),
    /// Does it, then answers 500.
    ActThenFail,
    /// Does it, then does not answer.
    ActThenHang,
}

impl StandIn {
    pub fn start() -> Self {
        let state = Data::new(Mutex::new(State::default()));
        let shared = state.clone();
        let server = HttpServer::new(move || {
            App::new()
                .app_data(shared.clone())
                .default_service(web::to(handle))
        });
        let server = server
            .workers(1)
            .disable_signals()
            .bind("127.0.0.1:0")
            .unwrap();
        let origin = format!("http://{}", server.addrs()[0]);
        // On a thread of its own, since tests block theirs while a command runs.
        let running = server.run();
        std::thread::spawn(move || actix_web::rt::System::new().block_on(running));
        Self { origin, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// A participant takes a place. Returns the query that they arrive with.
    pub fn accept(&self, participant: &str) -> Value {
        let mut state = self.state();
        let taken = state
            .submissions
            .iter()
            .filter(|s| !["RETURNED", "TIMED-OUT"].contains(&s["status"].as_str().unwrap()))
            .count();
        assert_eq!(state.studies[0]["status"], "ACTIVE");
        assert!(
            taken < state.studies[0]["total_available_places"].as_u64().unwrap() as usize,
            "no place for {participant}"
        );
        let id = format!("session-{participant}");
        state.submissions.push(json!({ "id": id, "participant": participant, "study_id": "study0", "status": "ACTIVE", "started_at": "2026-01-01T10:00:00Z" }));
        json!({ "PROLIFIC_PID": participant, "STUDY_ID": "study0", "SESSION_ID": id })
    }

    pub fn set_status(&self, participant: &str, status: &str) {
        self.state()
            .submission(&format!("session-{participant}"))
            .unwrap()["status"] = json!(status);
    }

    /// Hands in a code ten minutes after starting. Returns the code's type.
    pub fn submit(&self, participant: &str, code: &Value) -> Value {
        let mut state = self.state();
        let known = state.studies[0]["completion_codes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|known| known["code"] == *code)
            .cloned()
            .unwrap_or_default();
        let submission = state.submission(&format!("session-{participant}")).unwrap();
        let status = if known["actions"][0]["action"] == "REQUEST_RETURN" {
            "RETURNED"
        } else {
            "AWAITING REVIEW"
        };
        for (field, value) in [
            ("status", json!(status)),
            ("entered_code", code.clone()),
            ("completed_at", json!("2026-01-01T10:10:00.5Z")),
        ] {
            submission[field] = value;
        }
        known["code_type"].clone()
    }
}

async fn handle(
    state: Data<Mutex<State>>,
    request: HttpRequest,
    query: Query<HashMap<String, String>>,
    body: Bytes,
) -> HttpResponse {
    if request
        .headers()
        .get("authorization")
        .is_none_or(|given| *given != format!("Token {TOKEN}"))
    {
        return HttpResponse::Unauthorized().body(format!(
            "bad token {:?}",
            request.headers().get("authorization")
        ));
    }
    let call = format!(
        "{} {}",
        request.method(),
        request.path().trim_start_matches("/api/v1")
    );
    let (fault, reply) = {
        let mut state = state.lock().unwrap();
        let fault = state
            .faults
            .iter()
            .position(|(text, _)| call.contains(text))
            .map(|at| state.faults.remove(at).1);
        if let Some(Fault::Refuse(status)) = fault {
            return HttpResponse::new(StatusCode::from_u16(status).unwrap());
        }
        let page = query.get("page").map_or(1, |page| page.parse().unwrap());
        (
            fault,
            state.act(
                &call,
                page,
                serde_json::from_slice(&body).unwrap_or_default(),
            ),
        )
    };
    if let Some(Fault::ActThenHang) = fault {
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
    match reply {
        _ if fault.is_some() => HttpResponse::InternalServerError().finish(),
        Ok(json) => HttpResponse::Ok()
            .insert_header(("X-Hook-Secret", "proof"))
            .json(json),
        Err(status) => HttpResponse::new(StatusCode::from_u16(status).unwrap()),
    }
}

impl State {
    fn submission(&mut self, id: &str) -> Result<&mut Value, u16> {
        self.submissions
            .iter_mut()
            .find(|submission| submission["id"] == id)
            .ok_or(404)
    }

    fn act(&mut self, call: &str, page: usize, body: Value) -> Result<Value, u16> {
        let with_fees = |pence: i64| pence as f64 * 4.0 / 3.0;
        Ok(match call.split('/').collect::<Vec<_>>()[..] {
            ["GET ", "users", "me", ""] => {
                json!({ "currency_code": self.currency.unwrap_or("GBP") })
            }
            ["POST ", "study-cost-calculator", ""] => {
                json!({ "total_cost": with_fees(body["reward"].as_i64().unwrap() * body["total_available_places"].as_i64().unwrap()) })
            }
            ["GET ", "studies", ""] => paged(&self.studies, page)?,
            ["POST ", "studies", ""] => {
                self.studies.push(json!({ "id": format!("study{}", self.studies.len()), "status": "UNPUBLISHED" }));
                merge(self.studies.last_mut().unwrap(), body)
            }
            ["GET ", "studies", "study0", ""] => self.studies[0].clone(),
            ["PATCH ", "studies", "study0", ""] => merge(&mut self.studies[0], body),
            ["POST ", "studies", "study0", "transition", ""] => {
                let status = match (
                    self.studies[0]["status"].as_str().unwrap(),
                    body["action"].as_str().unwrap(),
                ) {
                    ("UNPUBLISHED", "PUBLISH") | ("PAUSED", "START") => "ACTIVE",
                    ("ACTIVE", "PAUSE") => "PAUSED",
                    ("ACTIVE" | "PAUSED", "STOP") => "AWAITING REVIEW",
                    _ => return Err(400),
                };
                merge(&mut self.studies[0], json!({ "status": status }))
            }
            ["GET ", "submissions", ""] => {
                let listed = |s: &Value| {
                    serde_json::from_str(
                        &s.to_string()
                            .replace("\"participant\"", "\"participant_id\"")
                            .replace("entered_code", "study_code"),
                    )
                    .unwrap()
                };
                paged(
                    &self.submissions.iter().map(listed).collect::<Vec<_>>(),
                    page,
                )?
            }
            ["POST ", "submissions", "bulk-approve", ""] => {
                for id in body["submission_ids"].as_array().unwrap() {
                    self.approve(id.as_str().unwrap(), "AWAITING REVIEW")?;
                }
                json!("accepted")
            }
            ["POST ", "submissions", "bonus-payments", ""] => {
                self.batches
                    .push(body["csv_bonuses"].as_str().unwrap().to_owned());
                let pence = lines(self.batches.last().unwrap())
                    .iter()
                    .map(|(_, pence)| pence)
                    .sum();
                json!({ "id": (self.batches.len() - 1).to_string(), "total_amount": with_fees(pence) })
            }
            ["POST ", "bulk-bonus-payments", batch, "pay", ""] => {
                for (submission, pence) in lines(&self.batches[batch.parse::<usize>().unwrap()]) {
                    let participant = self.submission(&submission)?["participant"]
                        .as_str()
                        .unwrap()
                        .to_owned();
                    self.payouts.push((participant, pence));
                }
                json!("accepted")
            }
            ["GET ", "submissions", id, ""] => self.submission(id)?.clone(),
            ["POST ", "submissions", id, "transition", ""] => self.approve(id, "TIMED-OUT")?,
            ["GET ", "hooks", "secrets", ""] => json!({ "results": [{ "value": WEBHOOK_SECRET }] }),
            ["POST ", "hooks", "subscriptions", ""] => {
                self.unconfirmed_webhook = body["target_url"].as_str().map(String::from);
                json!({ "id": "hook" })
            }
            ["POST ", "hooks", "subscriptions", "hook", ""] if body["secret"] == "proof" => {
                self.webhook = self.unconfirmed_webhook.clone();
                json!({})
            }
            _ => return Err(404),
        })
    }

    fn approve(&mut self, id: &str, from: &str) -> Result<Value, u16> {
        let reward = self.studies[0]["reward"].as_i64().unwrap();
        let submission = self.submission(id)?;
        if submission["status"] == from {
            submission["status"] = json!("APPROVED");
            let participant = submission["participant"].as_str().unwrap().to_owned();
            self.payouts.push((participant, reward));
        } else if submission["status"] != "APPROVED" {
            return Err(400);
        }
        Ok(json!({}))
    }
}

fn merge(object: &mut Value, fields: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    object.clone()
}

fn paged(all: &[Value], page: usize) -> Result<Value, u16> {
    let results = all
        .chunks(PAGE)
        .nth(page - 1)
        .or((page == 1).then_some(&[]))
        .ok_or(404u16)?;
    Ok(
        json!({ "results": results, "_links": { "next": { "href": (page * PAGE <= all.len()).then_some("next") } } }),
    )
}

/// Bonuses come in pounds, unlike rewards.
fn lines(csv: &str) -> Vec<(String, i64)> {
    let pairs = csv.lines().map(|line| line.split_once(',').unwrap());
    pairs
        .map(|(id, pounds)| {
            (
                id.to_owned(),
                (pounds.parse::<f64>().unwrap() * 100.0).round() as i64,
            )
        })
        .collect()
}
