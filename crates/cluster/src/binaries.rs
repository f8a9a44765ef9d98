//! Finding PostgreSQL's programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::fetch;

const OLDEST_SUPPORTED: u32 = 13;

/// Folders whose children hold a `bin`, as Debian, Red Hat and Homebrew install them.
const INSTALL_ROOTS: [(&str, &str); 4] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
];

/// Fetches a build if the machine has none that will do, and one is offered for it.
pub fn provide(version: Option<u32>) -> io::Result<()> {
    match find(version) {
        Err(_)
            if fetch::IS_OFFERED && version.is_none_or(|major| major == fetch::MAJOR_VERSION) =>
        {
            fetch::install()
        }
        found => found.map(drop),
    }
}

/// The folder of the given major version, which existing data needs, or else of the newest.
pub fn find(version: Option<u32>) -> io::Result<PathBuf> {
    let installed = env::var_os(fetch::FOLDER_VARIABLE)
        .is_none()
        .then(candidates);
    let folders = installed
        .into_iter()
        .flatten()
        .chain([fetch::folder().join("bin")]);
    let mut found = folders.filter_map(|folder| Some((major_version(&folder)?, folder)));
    let chosen = match version {
        Some(wanted) => found.find(|(major, _)| *major == wanted),
        None => found
            .filter(|(major, _)| *major >= OLDEST_SUPPORTED)
            .max_by_key(|(major, _)| *major),
    };
    chosen.map(|(_, folder)| folder).ok_or_else(|| {
        io::Error::other(match version {
            Some(major) => format!(
                "This data folder was made by PostgreSQL {major}, which is not installed. Install it \
                 (`apt install postgresql-{major}` or `brew install postgresql@{major}`); the data is untouched."
            ),
            None => format!(
                "PostgreSQL {OLDEST_SUPPORTED} or newer is not installed. Install it (`apt install postgresql`, \
                 `dnf install postgresql-server` or `brew install postgresql@17`), or set DATABASE_URL."
            ),
        })
    })
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let on_path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter_map(|folder| {
            Some(
                folder
                    .join("postgres")
                    .canonicalize()
                    .ok()?
                    .parent()?
                    .to_owned(),
            )
        })
        .collect();
    let installed = INSTALL_ROOTS.iter().flat_map(|(root, prefix)| {
        let children = fs::read_dir(root).into_iter().flatten().flatten();
        children
            .filter(move |child| child.file_name().to_string_lossy().starts_with(prefix))
            .map(|child| child.path().join("bin"))
    });
    let configured = std::iter::once_with(|| output_of(Command::new("pg_config").arg("--bindir")));
    on_path
        .into_iter()
        .chain(installed)
        .chain(configured.flatten().map(PathBuf::from))
}

fn major_version(folder: &Path) -> Option<u32> {
    if !folder.join("initdb").exists() {
        return None;
    }
    // For example "postgres (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)".
    let banner = output_of(Command::new(folder.join("postgres")).arg("--version"))?;
    banner
        .split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}

fn output_of(command: &mut Command) -> Option<String> {
    let output = command
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
