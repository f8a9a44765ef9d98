//! A batch of tasks leased to one worker.

use sha2::{Digest, Sha256};

use crate::ids::{AssignmentId, LinkId, WorkerId};
use crate::word_enum;

#[derive(Clone, Debug)]
pub struct Assignment {
    pub id: AssignmentId,
    pub link_id: LinkId,
    pub worker_id: WorkerId,
    pub external_id: Option<String>,
    pub token: String,
    pub code: String,
    pub return_url: Option<String>,
    /// Set once tasks are leased. By the database's clock, and never below 0.
    pub expires_in_s: Option<i32>,
    /// Set once it is finished.
    pub outcome: Option<Outcome>,
}

word_enum! {
    AssignmentState {
        Working,
        NeedsConsent,
        NeedsPractice,
        /// Others hold all that this worker could do, and some of it may come back.
        AllLeased,
        /// Nothing is left for this worker.
        Complete,
        Capped,
        Paused,
        Finished,
    }
}

word_enum! {
    Outcome {
        Completed,
        NoWork,
        NoConsent,
        FailedCheck,
    }
}

word_enum! {
    ReportReason { Broken, Offensive }
}

/// Gives a position the id by which a worker knows a task. It says nothing of the task, so checks cannot be told
/// from work, and it is of no use with another assignment's token.
pub fn task_handles(token: &str) -> impl Fn(i32) -> String + use<> {
    let prefix = handle_prefix(token);
    move |position| format!("{prefix}{position:04x}")
}

pub fn position_of(token: &str, handle: &str) -> Option<i32> {
    let position = handle.strip_prefix(&handle_prefix(token))?;
    u16::from_str_radix(position, 16).ok().map(i32::from)
}

fn handle_prefix(token: &str) -> String {
    hex::encode(&Sha256::digest(token)[..8])
}
