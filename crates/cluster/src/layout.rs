//! Where the cluster keeps its files, and who owns them.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown};
use std::path::{Path, PathBuf};

use nix::unistd::{User, getegid, geteuid};
use sha2::{Digest, Sha256};

pub const SOCKET_NAME: &str = ".s.PGSQL.5432";
pub const ROLE: &str = "prominent";

/// A socket's whole path may have 103 bytes on macOS, and 107 on Linux.
const LONGEST_SOCKET_FOLDER: usize = 102 - SOCKET_NAME.len();

#[derive(Clone, Debug)]
pub struct Layout {
    pub data_dir: PathBuf,
    /// Private to PostgreSQL's user, which is what makes password-free connections safe.
    pub home: PathBuf,
    pub socket_dir: PathBuf,
    /// The user and group that PostgreSQL runs as.
    pub owner: (u32, u32),
}

impl Layout {
    pub fn prepare(data_dir: &Path) -> io::Result<Self> {
        fs::create_dir_all(data_dir.join("run"))?;
        let data_dir = data_dir.canonicalize()?;
        let home = data_dir.join("postgres");
        let owner = owner_of(&home)?;
        private_folder(&home, owner)?;

        let socket_dir = match home.to_str() {
            Some(path) if path.len() <= LONGEST_SOCKET_FOLDER => home.clone(),
            _ => {
                let hash = Sha256::digest(home.as_os_str().as_encoded_bytes());
                let short = PathBuf::from(format!(
                    "/tmp/prominent-{}-{}",
                    owner.0,
                    hex::encode(&hash[..8])
                ));
                private_folder(&short, owner)?;
                short
            }
        };
        Ok(Self {
            data_dir,
            home,
            socket_dir,
            owner,
        })
    }

    pub fn url(&self, database: &str) -> String {
        let folder = self.socket_dir.as_os_str().as_encoded_bytes();
        let host: String = url::form_urlencoded::byte_serialize(folder).collect();
        format!(
            "postgresql://{ROLE}@{}/{database}",
            host.replace('+', "%20")
        )
    }

    /// The version of the PostgreSQL that made the cluster, once there is one.
    pub fn major_version(&self) -> Option<u32> {
        fs::read_to_string(self.home.join("data/PG_VERSION"))
            .ok()?
            .trim()
            .parse()
            .ok()
    }

    pub fn users_lock(&self) -> io::Result<File> {
        open(&self.data_dir.join("run/users.lock"))
    }

    pub fn supervisor_lock(&self) -> io::Result<File> {
        open(&self.data_dir.join("run/supervisor.lock"))
    }

    pub fn is_supervised(&self) -> bool {
        self.supervisor_lock()
            .is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    pub fn log_path(&self) -> PathBuf {
        self.data_dir.join("postgres.log")
    }

    pub fn log(&self) -> io::Result<File> {
        open(&self.log_path())
    }

    pub fn log_tail(&self) -> String {
        let log = fs::read(self.log_path()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(5)..].join("\n")
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

/// PostgreSQL refuses to run as root, so root hands the cluster to another user.
fn owner_of(home: &Path) -> io::Result<(u32, u32)> {
    if !geteuid().is_root() {
        return Ok((geteuid().as_raw(), getegid().as_raw()));
    }
    if let Ok(existing) = fs::metadata(home)
        && existing.uid() != 0
    {
        return Ok((existing.uid(), existing.gid()));
    }
    let user = ["postgres", "nobody"]
        .iter()
        .find_map(|name| User::from_name(name).ok().flatten());
    user.map(|user| (user.uid.as_raw(), user.gid.as_raw())).ok_or_else(|| {
        io::Error::other("PostgreSQL cannot run as root, and there is no user postgres or nobody. Add one, or run as another user.")
    })
}

fn private_folder(path: &Path, owner: (u32, u32)) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let found = fs::symlink_metadata(path)?;
    if found.is_dir() && found.uid() == 0 && geteuid().is_root() {
        // New, or copied by root without keeping owners.
        for entry in walkdir::WalkDir::new(path) {
            let entry = entry?;
            if !entry.file_type().is_symlink() {
                chown(entry.path(), Some(owner.0), Some(owner.1))?;
            }
        }
    } else if !found.is_dir() || found.uid() != owner.0 {
        return Err(io::Error::other(format!(
            "{} belongs to another user. Run as that user, or choose another data folder.",
            path.display()
        )));
    }
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
}
