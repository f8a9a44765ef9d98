//! A pinned conda-forge build of PostgreSQL, for a Linux machine that has none.
//!
//! Invariant: nothing is unpacked before it matches its checksum, and the folder is whole or absent.

use std::env;
use std::error::Error;
use std::fs::{self, File, Permissions};
use std::io::{self, Cursor, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::try_join_all;
use serde::Deserialize;
use sha2::{Digest, Sha256};

pub const MAJOR_VERSION: u32 = 17;
pub const IS_OFFERED: bool = cfg!(all(
    target_os = "linux",
    target_arch = "x86_64",
    target_env = "gnu"
));
/// When set, it names the only folder that is searched for PostgreSQL.
pub const FOLDER_VARIABLE: &str = "PROMINENT_POSTGRES_DIR";
const CHANNEL: &str = "https://conda.anaconda.org/conda-forge";
/// The server and the libraries that it loads, as `sha256sum` lists them.
const PACKAGES: &str = include_str!("pinned.sha256");

type Failure = Box<dyn Error + Send + Sync>;

/// The build cannot be moved, since its own path is written into it.
pub fn folder() -> PathBuf {
    // Root's own cache is closed to the user that PostgreSQL runs as.
    let own_cache = dirs::cache_dir().filter(|_| !nix::unistd::geteuid().is_root());
    let usual = || {
        own_cache
            .unwrap_or_else(|| "/var/cache".into())
            .join("prominent")
    };
    let parent = env::var_os(FOLDER_VARIABLE).map_or_else(usual, PathBuf::from);
    let pin = hex::encode(&Sha256::digest(PACKAGES)[..4]);
    std::path::absolute(&parent)
        .unwrap_or(parent)
        .join(format!("postgresql-{MAJOR_VERSION}-{pin}"))
}

/// It blocks. Processes that start together take turns.
pub fn install() -> io::Result<()> {
    let folder = folder();
    install_in(&folder).map_err(|error| {
        let chain = std::iter::successors(Some(&*error as &dyn Error), |&error| error.source());
        io::Error::other(format!(
            "PostgreSQL is not installed, and fetching it into {} failed: {}. Install it (`apt install postgresql` \
             or `dnf install postgresql-server`), choose another folder with {FOLDER_VARIABLE}, or set DATABASE_URL.",
            folder.display(),
            chain.last().unwrap_or(&*error)
        ))
    })
}

fn install_in(folder: &Path) -> Result<(), Failure> {
    let parent = folder.parent().ok_or("it has no parent")?;
    if !parent.exists() {
        fs::create_dir_all(parent)?;
        fs::set_permissions(parent, Permissions::from_mode(0o755))?;
    }
    let turn = File::create(parent.join("postgresql.lock"))?;
    turn.lock()?;
    if folder.exists() {
        return Ok(());
    }
    eprintln!("Fetching PostgreSQL {MAJOR_VERSION} from conda-forge (39 MB, once).");
    let draft = tempfile::tempdir_in(parent)?;
    // A thread of its own, since the caller's may belong to a runtime.
    for package in std::thread::spawn(download)
        .join()
        .map_err(|_| "the download panicked")??
    {
        unpack(package, draft.path(), folder)?;
    }
    for entry in walkdir::WalkDir::new(draft.path()) {
        let entry = entry?;
        if !entry.file_type().is_symlink() {
            // Whatever the umask, PostgreSQL's user must be able to run it.
            fs::set_permissions(entry.path(), Permissions::from_mode(0o755))?;
        }
    }
    nix::unistd::sync();
    Ok(fs::rename(draft.path(), folder)?)
}

fn download() -> Result<Vec<Bytes>, Failure> {
    let channel = env::var("PROMINENT_CONDA_CHANNEL").unwrap_or_else(|_| CHANNEL.into());
    let client = outbound::client_builder()
        .connect_timeout(Duration::from_secs(15))
        .read_timeout(Duration::from_secs(120))
        .build()?;
    let get = async |(checksum, name): (&str, &str)| -> Result<Bytes, Failure> {
        let url = format!("{}/{name}", channel.trim_end_matches('/'));
        let bytes = client
            .get(url)
            .send()
            .await?
            .error_for_status()?
            .bytes()
            .await?;
        if hex::encode(Sha256::digest(&bytes)) != checksum {
            return Err(format!("{name} does not have the expected checksum").into());
        }
        Ok(bytes)
    };
    let downloads = PACKAGES
        .lines()
        .filter_map(|line| line.split_once("  "))
        .map(get);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(try_join_all(downloads))
}

#[derive(Deserialize)]
struct Listing {
    paths: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "_path")]
    path: String,
    prefix_placeholder: Option<String>,
    file_mode: Option<String>,
}

/// A conda package is a zip of two zstd tar files: `pkg-…` with its files, and `info-…` about them.
fn unpack(package: Bytes, draft: &Path, home: &Path) -> Result<(), Failure> {
    let mut zip = zip::ZipArchive::new(Cursor::new(package))?;
    let mut listing = Vec::new();
    for index in 0..zip.len() {
        let part = zip.by_index(index)?;
        if !part.name_raw().ends_with(b".tar.zst") {
            continue;
        }
        for entry in tar::Archive::new(zstd::Decoder::new(part)?).entries()? {
            let mut entry = entry?;
            let path = entry.path()?.into_owned();
            if path == Path::new("info/paths.json") {
                entry.read_to_end(&mut listing)?;
            } else if ["bin", "lib", "share"]
                .iter()
                .any(|kept| path.starts_with(kept))
            {
                entry.unpack_in(draft)?;
            }
        }
    }
    for listed in serde_json::from_slice::<Listing>(&listing)?.paths {
        let path = draft.join(listed.path);
        let is_program = listed.file_mode.as_deref() == Some("binary") && path.is_file();
        if let Some(placeholder) = listed.prefix_placeholder.filter(|_| is_program) {
            let mut bytes = fs::read(&path)?;
            relocate(
                &mut bytes,
                placeholder.as_bytes(),
                home.as_os_str().as_encoded_bytes(),
            )?;
            fs::write(path, bytes)?;
        }
    }
    Ok(())
}

/// Writes `home` over each placeholder in a program's C strings, moving nothing but their tails.
fn relocate(program: &mut [u8], placeholder: &[u8], home: &[u8]) -> Result<(), Failure> {
    let spare = placeholder
        .len()
        .checked_sub(home.len())
        .ok_or("the folder's path is too long")?;
    for text in program.split_mut(|&byte| byte == 0) {
        while let Some(at) = text
            .windows(placeholder.len())
            .position(|part| part == placeholder)
        {
            text[at..at + home.len()].copy_from_slice(home);
            text.copy_within(at + placeholder.len().., at + home.len());
            let end = text.len();
            text[end - spare..].fill(0);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relocating_keeps_every_other_byte_in_place() {
        let mut program = *b"a\0/long/lib:/long/bin\0b";
        relocate(&mut program, b"/long", b"/pg").unwrap();
        assert_eq!(&program, b"a\0/pg/lib:/pg/bin\0\0\0\0\0b");
        assert!(relocate(&mut program, b"/pg", b"/longer").is_err());
    }
}
