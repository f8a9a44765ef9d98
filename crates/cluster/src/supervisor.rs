//! The process that keeps PostgreSQL up for as long as anyone uses it.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::POLL;
use crate::layout::Layout;
use crate::postmaster::Postmaster;

const CHECK_EVERY: Duration = Duration::from_millis(250);
/// A dead server's last backends can block a new one for a few seconds.
const STARTS_BEFORE_GIVING_UP: u32 = 20;
const HEALTHY_AFTER: Duration = Duration::from_secs(10);

pub fn supervise(data_dir: &Path) -> io::Result<()> {
    // Its own session, so that Ctrl-C on the command that started it does not reach it.
    let _ = nix::unistd::setsid();
    let layout = Layout::prepare(data_dir)?;
    let Some(sole_supervisor) = become_sole_supervisor(&layout)? else {
        return Ok(());
    };

    let users = layout.users_lock()?;
    let (last_user_left, no_users) = mpsc::channel();
    let mut postmaster = Postmaster::prepare(layout)?;
    thread::spawn(move || last_user_left.send(users.lock().map(|()| users)));

    let mut starts = 0;
    let mut last_start = Instant::now();
    let newcomers_held_back = loop {
        if !postmaster.is_running() {
            starts = if last_start.elapsed() > HEALTHY_AFTER {
                1
            } else {
                starts + 1
            };
            if starts > STARTS_BEFORE_GIVING_UP {
                return Err(io::Error::other(
                    "PostgreSQL keeps exiting; see the lines above",
                ));
            }
            postmaster.start()?;
            last_start = Instant::now();
        }
        if let Ok(lock) = no_users.recv_timeout(CHECK_EVERY) {
            break lock;
        }
    };
    postmaster.stop();
    // In this order, so that a process that is joining never takes this one for its supervisor.
    drop(sole_supervisor);
    newcomers_held_back.map(drop)
}

fn become_sole_supervisor(layout: &Layout) -> io::Result<Option<File>> {
    let lock = layout.supervisor_lock()?;
    // Users hold the lock for an instant when they look for a supervisor.
    for _ in 0..10 {
        if lock.try_lock().is_ok() {
            return Ok(Some(lock));
        }
        thread::sleep(POLL / 3);
    }
    Ok(None)
}
