//! Each worker's record, with any flags. A flag changes nothing: the lead decides.

mod reader;

use std::collections::HashMap;

use domain::ids::WorkerId;
use domain::showing::Role;
use domain::study::Study;
use domain::worker::Worker;
use serde::{Deserialize, Serialize};
use stats::quality::{CheckKind, Checked, Crowd, Flag, WorkerAnswers};
use store::Conn;
use store::worker_answers::CheckResult;

use self::reader::Reader;
use crate::stats_cache::Statistic;
use crate::{App, Result, blocking, stats_cache};

#[derive(Clone, Debug, Serialize)]
pub struct WorkerReport {
    #[serde(flatten)]
    pub worker: Worker,
    #[serde(flatten)]
    pub work: Record,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// Real tasks answered, whether or not the answers count.
    pub answers: usize,
    pub counted: i64,
    pub median_ms: Option<u32>,
    pub attention: PassCount,
    pub gold: PassCount,
    pub repeats: PassCount,
    pub flags: Vec<Flag>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PassCount {
    pub passed: usize,
    pub taken: usize,
}

/// In the order they arrived.
pub async fn workers(app: &App, study: &Study) -> Result<Vec<WorkerReport>> {
    let mut records: Records = stats_cache::get(app, study, ()).await?;
    let workers = store::workers::list(&mut app.db.connect().await?, study.id).await?;
    Ok(workers
        .into_iter()
        .map(|worker| records.take(worker))
        .collect())
}

pub(crate) async fn worker(app: &App, study: &Study, worker: Worker) -> Result<WorkerReport> {
    Ok(stats_cache::get::<Records>(app, study, ())
        .await?
        .take(worker))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Records(HashMap<WorkerId, Record>);

impl Records {
    /// A worker who arrived after these records were computed gets an empty one.
    fn take(&mut self, worker: Worker) -> WorkerReport {
        WorkerReport {
            work: self.0.remove(&worker.id).unwrap_or_default(),
            worker,
        }
    }
}

impl Statistic for Records {
    const NAME: &str = "workers";
    type Key = ();

    async fn compute(snapshot: &mut Conn, study: &Study, (): ()) -> Result<Self> {
        let (reader, questions) = Reader::load(snapshot, study).await?;
        let counted =
            HashMap::<_, _>::from_iter(store::worker_answers::counted(snapshot, study.id).await?);
        let mut checks = checks(snapshot, study).await?;
        let (mut crowd, mut records) = (Crowd::new(questions), Vec::new());
        store::worker_answers::each_worker(snapshot, study.id, |stored| {
            let work = WorkerAnswers {
                answers: reader.answers(&stored),
                checks: checks.remove(&stored.worker).unwrap_or_default(),
            };
            let record = Record {
                answers: work.answers.len(),
                counted: counted.get(&stored.worker).copied().unwrap_or(0),
                median_ms: median_ms(&work),
                attention: passes(&work, CheckKind::Attention),
                gold: passes(&work, CheckKind::Gold),
                repeats: passes(&work, CheckKind::Repeat),
                flags: Vec::new(),
            };
            records.push((stored.worker, record));
            crowd.add(work);
        })
        .await?;
        drop(reader);
        let flags = blocking(move || Ok(crowd.flags())).await?;
        let flagged = records
            .into_iter()
            .zip(flags)
            .map(|((worker, record), flags)| (worker, Record { flags, ..record }));
        Ok(Self(flagged.collect()))
    }
}

async fn checks(snapshot: &mut Conn, study: &Study) -> Result<HashMap<WorkerId, Vec<Checked>>> {
    let mut by_worker: HashMap<_, Vec<_>> = HashMap::new();
    for CheckResult {
        worker,
        role,
        passed,
        chance,
    } in store::worker_answers::checks(snapshot, study.id).await?
    {
        let kind = match role {
            Role::Work => continue,
            Role::Attention => CheckKind::Attention,
            Role::Gold => CheckKind::Gold,
            Role::Repeat => CheckKind::Repeat,
        };
        by_worker
            .entry(worker)
            .or_default()
            .extend(passed.map(|passed| Checked {
                kind,
                passed,
                chance,
            }));
    }
    Ok(by_worker)
}

fn passes(work: &WorkerAnswers, kind: CheckKind) -> PassCount {
    let taken = work.checks.iter().filter(|check| check.kind == kind);
    PassCount {
        passed: taken.clone().filter(|check| check.passed).count(),
        taken: taken.count(),
    }
}

fn median_ms(work: &WorkerAnswers) -> Option<u32> {
    let mut times = Vec::from_iter(work.answers.iter().filter_map(|answer| answer.elapsed_ms));
    times.sort_unstable();
    times.get(times.len() / 2).copied()
}
