//! Whether the private PostgreSQL answers. One that is starting or stopping does, with a refusal.

use std::error::Error;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::POLL;
use crate::layout::Layout;

const ANSWER_LIMIT: Duration = Duration::from_secs(10);
/// Most shutdowns are over by then, and each refused connection is a line in the log.
const QUIET_WAIT: Duration = Duration::from_secs(2);

/// Connects and hangs up. The outer error means that PostgreSQL is there but does not answer.
pub fn connect(layout: &Layout) -> io::Result<Result<(), postgres::Error>> {
    let (url, (done, outcome)) = (layout.url("postgres"), mpsc::channel());
    thread::spawn(move || done.send(postgres::Client::connect(&url, postgres::NoTls).map(drop)));
    match outcome.recv_timeout(ANSWER_LIMIT) {
        Ok(Err(error)) if is_queue_full(&error) => Err(no_answer(layout)),
        Ok(answer) => Ok(answer),
        Err(_) => Err(no_answer(layout)),
    }
}

/// A pause in waiting for a shutdown. It fails if PostgreSQL is frozen, and so will never stop.
pub fn pause(layout: &Layout, waiting_since: Instant) -> io::Result<()> {
    if waiting_since.elapsed() < QUIET_WAIT {
        thread::sleep(POLL);
        return Ok(());
    }
    thread::sleep(25 * POLL);
    connect(layout).map(drop)
}

pub fn no_answer(layout: &Layout) -> io::Error {
    io::Error::new(
        io::ErrorKind::NotConnected,
        format!(
            "The private PostgreSQL does not answer; it may be frozen, or its disk stuck. Its log is {}, and \
             its process id is the first line of {}.",
            layout.log_path().display(),
            layout.home.join("data/postmaster.pid").display()
        ),
    )
}

fn is_queue_full(error: &postgres::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref());
    cause.map(io::Error::kind) == Some(io::ErrorKind::WouldBlock)
}
