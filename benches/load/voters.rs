//! Workers on one keep-alive connection each. They share the server's cores, so they speak HTTP by hand.

use std::time::{Duration, Instant};

use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::support::Server;

#[derive(Clone, Copy)]
pub struct Plan {
    pub workers: u32,
    /// Between one worker's votes. Their first ones are spread over it.
    pub pause: Duration,
    pub warm_up: Duration,
    pub measured: Duration,
}

#[derive(Default)]
pub struct Measured {
    pub votes: usize,
    pub errors: usize,
    /// Of every request: leases, votes and finishes.
    latencies: Vec<Duration>,
    pub slowest_arrival: Duration,
}

impl Measured {
    pub fn p99_ms(&mut self) -> f64 {
        self.latencies.sort();
        self.latencies[self.latencies.len() * 99 / 100].as_secs_f64() * 1000.0
    }
}

#[derive(Deserialize)]
struct Assignment {
    token: String,
    tasks: Vec<Task>,
}

#[derive(Deserialize)]
struct Task {
    id: String,
}

/// All arrive at the same moment.
pub async fn run(server: &Server, key: &str, plan: Plan) -> Measured {
    let (address, from) = (
        server.url.replace("http://", ""),
        Instant::now() + plan.warm_up,
    );
    let voters =
        (0..plan.workers).map(|number| vote(address.clone(), key.to_owned(), plan, number, from));
    let mut all = Measured::default();
    for own in JoinSet::from_iter(voters).join_all().await {
        all.votes += own.votes;
        all.errors += own.errors;
        all.latencies.extend(own.latencies);
        all.slowest_arrival = all.slowest_arrival.max(own.slowest_arrival);
    }
    all
}

async fn vote(address: String, key: String, plan: Plan, number: u32, from: Instant) -> Measured {
    let arrived = Instant::now();
    let stream = TcpStream::connect(address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let mut line = Line {
        stream,
        reply: Vec::new(),
        from,
        measured: Measured::default(),
    };
    let (until, mut due) = (
        from + plan.measured,
        arrived + plan.pause * number / plan.workers,
    );
    let name: u64 = rand::random();
    'work: for batch in 0.. {
        // A worker does five batches, and then a new one takes the connection.
        let arrival = format!(r#"{{"worker":"{name:x}-{}"}}"#, batch / 5);
        let Some(body) = line.post(&format!("{key}/assignments"), "", &arrival).await else {
            break;
        };
        let Assignment { token, tasks } = serde_json::from_slice(body).unwrap();
        assert!(!tasks.is_empty(), "the study ran out of work");
        if batch == 0 {
            line.measured.slowest_arrival = arrived.elapsed();
        }
        // People do not keep step, so paced workers leave their first batch at different points.
        let share = if batch == 0 && !plan.pause.is_zero() {
            1 + number as usize % tasks.len()
        } else {
            tasks.len()
        };
        for Task { id } in &tasks[..share] {
            if !plan.pause.is_zero() {
                while due < Instant::now() {
                    due += plan.pause;
                }
                tokio::time::sleep_until(due.into()).await;
            }
            if Instant::now() >= until {
                break 'work;
            }
            let answer = format!(r#"{{"task":"{id}","answer":"tall","elapsed_ms":2000}}"#);
            let saved = line.post("answers", &token, &answer).await.is_some();
            line.measured.votes += usize::from(saved && (from..until).contains(&Instant::now()));
        }
        if share == tasks.len() {
            line.post("finish", &token, "{}").await;
        }
    }
    line.measured
}

struct Line {
    stream: TcpStream,
    reply: Vec<u8>,
    from: Instant,
    measured: Measured,
}

impl Line {
    /// The body, if the status was 200.
    async fn post(&mut self, route: &str, token: &str, body: &str) -> Option<&[u8]> {
        let request = format!(
            "POST /api/v1/crowd/{route} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {token}\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let started = Instant::now();
        self.stream.write_all(request.as_bytes()).await.unwrap();
        self.reply.clear();
        let body = loop {
            self.reply.reserve(16_384);
            assert!(
                self.stream.read_buf(&mut self.reply).await.unwrap() > 0,
                "the server hung up"
            );
            if let Some(start) = whole_body(&self.reply) {
                break &self.reply[start..];
            }
        };
        if started >= self.from {
            self.measured.latencies.push(started.elapsed());
        }
        let is_fine = self.reply.starts_with(b"HTTP/1.1 200");
        self.measured.errors += usize::from(!is_fine);
        is_fine.then_some(body)
    }
}

/// Where the body starts, once all of it has come.
fn whole_body(reply: &[u8]) -> Option<usize> {
    let start = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n")? + 4;
    let length = str::from_utf8(&reply[..start])
        .ok()?
        .split_once("content-length: ")?
        .1;
    (reply.len() >= start + length.lines().next()?.parse::<usize>().ok()?).then_some(start)
}
