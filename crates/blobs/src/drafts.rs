//! Unfinished files and folders, which go away even if their process is killed.
//!
//! Each draft has a note in the data folder that says where it is, and its process keeps the note
//! locked. The system drops a dead process's locks, so an unlocked note names a leftover.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

pub(super) const PREFIX: &str = ".unfinished-";
const NOTES: &str = "run/drafts";

#[derive(Clone, Debug)]
pub struct Drafts {
    data_dir: PathBuf,
}

/// Whatever is at its path is removed when it is dropped. To keep that, rename it.
#[derive(Debug)]
pub struct Draft {
    path: PathBuf,
    note: PathBuf,
    _lock: Option<File>,
}

impl Drafts {
    pub fn new(data_dir: &Path) -> Self {
        Self {
            data_dir: data_dir.to_owned(),
        }
    }

    /// A folder on the data folder's disk. The system's temporary folder is often held in memory.
    pub fn scratch(&self) -> io::Result<Draft> {
        self.folder_in(&self.data_dir)
    }

    pub fn folder_in(&self, parent: &Path) -> io::Result<Draft> {
        let draft = self.reserve(parent)?;
        fs::create_dir_all(&draft.path).map_err(writing_in(parent))?;
        Ok(draft)
    }

    pub fn file_in(&self, parent: &Path) -> io::Result<(Draft, File)> {
        let draft = self.reserve(parent)?;
        let file = private_file(&draft.path).map_err(writing_in(parent))?;
        Ok((draft, file))
    }

    /// Writes a private file that, even after a power cut, is whole or absent.
    pub fn write_whole(&self, path: &Path, mut content: impl io::Read) -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder).map_err(writing_in(folder))?;
        let (draft, mut file) = self.file_in(folder)?;
        io::copy(&mut content, &mut file)?;
        file.sync_data()?;
        draft.rename(path)
    }

    /// Removes the drafts of processes that have died.
    pub fn remove_abandoned(&self) {
        let notes = fs::read_dir(self.data_dir.join(NOTES))
            .into_iter()
            .flatten();
        for note in notes.flatten() {
            let Ok(lock) = File::options().write(true).open(note.path()) else {
                continue;
            };
            if lock.try_lock().is_ok()
                && let Ok(named) = fs::read(note.path())
            {
                let path = self.data_dir.join(OsStr::from_bytes(&named));
                // A note that was cut short names some folder above the draft.
                if path.file_name() != Some(&note.file_name()) || remove(&path).is_ok() {
                    let _ = fs::remove_file(note.path());
                }
            }
        }
    }

    fn reserve(&self, parent: &Path) -> io::Result<Draft> {
        let name = format!("{PREFIX}{:016x}", rand::random::<u64>());
        let path = std::path::absolute(parent.join(&name))?;
        let note = self.data_dir.join(NOTES).join(name);
        // A full data folder must not stop a backup to another disk.
        let _lock = self.write_note(&note, &path).ok();
        Ok(Draft { path, note, _lock })
    }

    fn write_note(&self, note: &Path, draft: &Path) -> io::Result<File> {
        fs::create_dir_all(self.data_dir.join(NOTES))?;
        let mut file = private_file(note)?;
        file.lock()?;
        // Relative where it can be, so that a copy of the data folder cleans only itself.
        let named = draft.strip_prefix(&self.data_dir).unwrap_or(draft);
        file.write_all(named.as_os_str().as_bytes())?;
        Ok(file)
    }
}

impl Draft {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Moves it into place, durably.
    pub fn rename(self, to: &Path) -> io::Result<()> {
        let to = std::path::absolute(to)?;
        let folder = to.parent().unwrap_or(&to);
        fs::rename(&self.path, &to).map_err(writing_in(folder))?;
        File::open(folder)?.sync_all()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if remove(&self.path).is_ok() {
            let _ = fs::remove_file(&self.note);
        }
    }
}

/// The system's errors name no path.
pub(super) fn writing_in(folder: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| {
        let folder = Path::new(".").join(folder);
        io::Error::new(
            error.kind(),
            format!("cannot write in {}: {error}", folder.display()),
        )
    }
}

pub(super) fn private_file(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn abandon(mut draft: Draft) -> PathBuf {
        draft._lock = None;
        let path = draft.path.clone();
        std::mem::forget(draft);
        path
    }

    #[test]
    fn only_a_dead_process_s_drafts_are_removed() {
        let (data, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let drafts = Drafts::new(data.path());
        let live = drafts.scratch().unwrap();
        let dead = [
            abandon(drafts.scratch().unwrap()),
            abandon(drafts.file_in(elsewhere.path()).unwrap().0),
        ];
        let cut_short = data.path().join(NOTES).join(format!("{PREFIX}0"));
        fs::write(&cut_short, elsewhere.path().as_os_str().as_bytes()).unwrap();

        drafts.remove_abandoned();
        assert!(live.path().exists() && elsewhere.path().exists());
        assert!(!dead[0].exists() && !dead[1].exists() && !cut_short.exists());
    }
}
