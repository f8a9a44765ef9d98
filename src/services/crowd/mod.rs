//! All that a worker can do. Invariant: nothing returned from here names a file, another worker's
//! answer, or which tasks are gold or repeats.

mod answering;
mod backoff;
mod ballot_box;
mod leasing;
mod page;
mod present;
mod seat;
pub mod views;
mod way_in;

pub use answering::{Answer, Report, answer, finish, report};
pub use ballot_box::BallotBox;
pub(super) use leasing::try_lease;
pub use leasing::{current, release_expired, start};
pub use page::{Mode, WorkerPage, entry_page, preview_page};
pub use way_in::{ConsentReply, PracticeReply, consent, practise};
