//! Creating, starting and stopping PostgreSQL itself.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};

use crate::layout::{Layout, ROLE, SOCKET_NAME};
use crate::{POLL, STOP_LIMIT, binaries};

const SETTINGS: [&str; 10] = [
    "listen_addresses=",
    "port=5432",
    "max_connections=200",
    "shared_buffers=256MB",
    "work_mem=16MB",
    "max_wal_size=2GB",
    // So that the log of a large import is written on another core, as it grows.
    "wal_buffers=32MB",
    "wal_writer_delay=20ms",
    "jit=off",
    "log_checkpoints=off",
];

pub struct Postmaster {
    layout: Layout,
    binaries: PathBuf,
    /// The home folder by a path that PostgreSQL's user can follow.
    reachable_home: PathBuf,
    _home_handle: File,
    child: Option<Child>,
}

impl Postmaster {
    /// Creates the cluster's files if there are none.
    pub fn prepare(layout: Layout) -> io::Result<Self> {
        let version = layout.major_version();
        let binaries = binaries::find(version)?;
        // Root may keep its data below a folder that PostgreSQL's user cannot enter, such as /root.
        // An inherited handle leads straight in, with no need to loosen any permission.
        let home_handle = File::open(&layout.home)?;
        let by_handle = PathBuf::from(format!("/proc/self/fd/{}", home_handle.as_raw_fd()));
        let reachable_home = if geteuid().is_root() && by_handle.exists() {
            fcntl(&home_handle, FcntlArg::F_SETFD(FdFlag::empty()))?;
            by_handle
        } else {
            layout.home.clone()
        };

        let postmaster = Self {
            layout,
            binaries,
            reachable_home,
            _home_handle: home_handle,
            child: None,
        };
        if version.is_none() {
            postmaster.create()?;
        }
        Ok(postmaster)
    }

    /// Also true of a server that an earlier supervisor left running, which this one must then stop.
    pub fn is_running(&mut self) -> bool {
        if let Some(child) = &mut self.child {
            if matches!(child.try_wait(), Ok(None)) {
                return true;
            }
            self.child = None;
        }
        UnixStream::connect(self.layout.socket_dir.join(SOCKET_NAME)).is_ok()
    }

    pub fn start(&mut self) -> io::Result<()> {
        self.disown_stale_locks()?;
        let in_home = self.layout.socket_dir == self.layout.home;
        let socket_dir = if in_home {
            &self.reachable_home
        } else {
            &self.layout.socket_dir
        };
        let quoted = socket_dir.to_string_lossy().replace('"', "\"\"");
        let mut command = self.command("postgres");
        command.arg("-D").arg(self.reachable_home.join("data"));
        command
            .arg("-c")
            .arg(format!("unix_socket_directories=\"{quoted}\""));
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        self.child = Some(command.spawn()?);
        Ok(())
    }

    pub fn stop(&mut self) {
        let pid = match &self.child {
            Some(child) => Some(child.id() as i32),
            None => fs::read_to_string(self.pid_file())
                .ok()
                .and_then(|file| file.lines().next()?.parse().ok()),
        };
        if let Some(pid) = pid.filter(|_| self.is_running()) {
            // SIGINT is PostgreSQL's fast, clean shutdown.
            let _ = kill(Pid::from_raw(pid), Signal::SIGINT);
        }
        if let Some(mut child) = self.child.take() {
            let _ = child.wait();
            return;
        }
        let started = std::time::Instant::now();
        while self.is_running() && started.elapsed() < STOP_LIMIT {
            std::thread::sleep(POLL);
        }
    }

    /// Built aside and then renamed, so that a kill cannot leave half a cluster.
    fn create(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.layout.home)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with("draft-") {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let draft = format!("draft-{}", std::process::id());
        let mut initdb = self.command("initdb");
        initdb.arg("-D").arg(self.reachable_home.join(&draft));
        initdb.args([
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--username",
            ROLE,
        ]);
        if !initdb.status()?.success() {
            return Err(io::Error::other("initdb failed; see the lines above"));
        }
        fs::rename(self.layout.home.join(draft), self.layout.home.join("data"))?;
        File::open(&self.layout.home)?.sync_all()
    }

    /// After a kill, the old process id may belong to a zombie or a stranger, and PostgreSQL would
    /// refuse to start. It ignores its parent's id there, and still runs its shared-memory check
    /// against a second server, which deleting the file would skip.
    fn disown_stale_locks(&self) -> io::Result<()> {
        let _ = fs::remove_file(self.layout.socket_dir.join(format!("{SOCKET_NAME}.lock")));
        let Ok(old) = fs::read_to_string(self.pid_file()) else {
            return Ok(());
        };
        let rest = old.split_once('\n').map_or("", |(_, rest)| rest);
        fs::write(self.pid_file(), format!("{}\n{rest}", std::process::id()))
    }

    fn pid_file(&self) -> PathBuf {
        self.layout.home.join("data/postmaster.pid")
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.binaries.join(program));
        command
            .current_dir("/")
            .env("LC_ALL", "C")
            .stdin(Stdio::null());
        // These are meant for the user's own databases, and the server obeys many of them.
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"PG") {
                command.env_remove(name);
            }
        }
        if geteuid().is_root() {
            command.uid(self.layout.owner.0).gid(self.layout.owner.1);
        }
        command
    }
}
