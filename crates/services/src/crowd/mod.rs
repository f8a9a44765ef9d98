//! All that a worker can do. Invariant: nothing returned from here names a file, another worker's
//! answer, or which tasks are gold or repeats.

mod answer_writer;
mod answering;
mod backoff;
mod context;
mod leasing;
mod onboarding;
mod page;
mod present;
mod preview;
pub mod views;

pub use answer_writer::AnswerWriter;
pub use answering::{Answer, Report, answer, finish, report};
pub(super) use leasing::try_lease;
pub use leasing::{current, release_expired, start};
pub use onboarding::{ConsentReply, PracticeReply, consent, practise};
pub use page::{Mode, WorkerPage, entry_page, preview_page};
