//! The private PostgreSQL. Invariant: it runs while some process holds a [`Cluster`], and no longer.
//!
//! Users hold a shared lock on one file. A detached supervisor keeps PostgreSQL up until it can
//! lock that file alone. The kernel drops a killed process's locks, so a kill needs no special case.

mod binaries;
mod fetch;
mod layout;
mod postmaster;
mod probe;
mod supervisor;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, thread};

use layout::Layout;
pub use supervisor::supervise;

/// The hidden subcommand that must call [`supervise`].
pub const SUPERVISE_COMMAND: &str = "supervise-database";

/// Long enough for recovery after a crash under load.
const START_LIMIT: Duration = Duration::from_secs(300);
const STOP_LIMIT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(10);

/// A handle that keeps the cluster running.
pub struct Cluster {
    layout: Layout,
    share: File,
    watchdog: Option<mpsc::Sender<()>>,
}

impl Cluster {
    /// Joins the data folder's cluster, creating or starting it as needed. It blocks.
    /// `program` is the `prominent` binary, which the supervisor runs as.
    pub fn join(data_dir: &Path, program: &Path) -> io::Result<Self> {
        let layout = Layout::prepare(data_dir)?;
        if !layout.is_supervised() {
            binaries::provide(layout.major_version())?;
        }
        let share = layout.users_lock()?;
        // Waits here while an earlier supervisor is shutting down.
        let started = Instant::now();
        while let Err(refusal) = share.try_lock_shared() {
            if let TryLockError::Error(error) = refusal {
                return Err(error);
            }
            if started.elapsed() > START_LIMIT {
                return Err(probe::no_answer(&layout));
            }
            probe::pause(&layout, started)?;
        }

        let mut launcher = SupervisorLauncher {
            layout: layout.clone(),
            program: program.to_owned(),
            child: None,
        };
        launcher.wait_until_ready()?;
        let (watchdog, dropped) = mpsc::channel();
        thread::spawn(move || {
            while dropped.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                if let Err(error) = launcher.ensure_supervisor() {
                    tracing::warn!("{error}");
                }
            }
        });
        Ok(Self {
            layout,
            share,
            watchdog: Some(watchdog),
        })
    }

    pub fn url(&self, database: &str) -> String {
        self.layout.url(database)
    }

    fn others_remain(&self) -> bool {
        // The supervisor's lock is exclusive, so only users leave room for a shared one.
        let only_users = self.share.try_lock().is_err() && self.share.try_lock_shared().is_ok();
        let _ = self.share.unlock();
        only_users
    }
}

impl Drop for Cluster {
    /// The last user waits for the shutdown, so that the folder can be copied once it has exited.
    fn drop(&mut self) {
        self.watchdog.take();
        let _ = self.share.unlock();
        let started = Instant::now();
        while self.layout.is_supervised() && !self.others_remain() && started.elapsed() < STOP_LIMIT
        {
            if probe::pause(&self.layout, started).is_err() {
                return;
            }
        }
    }
}

/// Starts a supervisor whenever none is running.
struct SupervisorLauncher {
    layout: Layout,
    program: PathBuf,
    child: Option<Child>,
}

impl SupervisorLauncher {
    fn wait_until_ready(&mut self) -> io::Result<()> {
        let started = Instant::now();
        loop {
            self.ensure_supervisor()?;
            match probe::connect(&self.layout)? {
                Ok(()) => return Ok(()),
                Err(error) if started.elapsed() > START_LIMIT => return Err(self.failure(&error)),
                Err(_) => thread::sleep(POLL),
            }
        }
    }

    fn ensure_supervisor(&mut self) -> io::Result<()> {
        if let Some(child) = &mut self.child {
            let Some(status) = child.try_wait()? else {
                return Ok(());
            };
            self.child = None;
            if status.code().is_some_and(|code| code != 0) {
                return Err(self.failure(&self.layout.log_tail()));
            }
        }
        if !self.layout.is_supervised() {
            let mut command = Command::new(&self.program);
            command
                .arg("--data-dir")
                .arg(&self.layout.data_dir)
                .arg(SUPERVISE_COMMAND);
            // It must hold none of our pipes, or a caller reading them would wait for it.
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(self.layout.log()?);
            self.child = Some(command.current_dir("/").spawn()?);
        }
        Ok(())
    }

    fn failure(&self, cause: &dyn std::fmt::Display) -> io::Error {
        let log = self.layout.log_path();
        io::Error::other(format!(
            "The private PostgreSQL did not start. From {}:\n{cause}",
            log.display()
        ))
    }
}
