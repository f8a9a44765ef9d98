//! UT-Zap50K's label files, as Yu and Grauman distribute them.

use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::arrays::mat::Variable;
use crate::arrays::{mat, whole};
use crate::{FileError, Input};

/// By their number in the files, each with the other names that it goes by.
pub const ATTRIBUTES: [&[&str]; 4] = [
    &["open"],
    &["pointy", "pointy at the toe"],
    &["sporty"],
    &["comfort", "comfortable"],
];

const PATHS: &str = "image-path.mat";
/// The fine-grained round asked again about pairs that the first had found equal.
const ROUNDS: [(&str, &str, &[&str]); 2] = [
    (
        "zappos-labels.mat",
        "zap50k-1",
        &["mturkOrder", "mturkEqual"],
    ),
    ("zappos-labels-fg.mat", "zap50k-2", &["mturkHard"]),
];

/// The one of the files that are read which has this name.
pub fn known_file(name: &str) -> Option<&'static str> {
    [PATHS, ROUNDS[0].0, ROUNDS[1].0]
        .into_iter()
        .find(|known| name.rsplit('/').next() == Some(known))
}

pub struct Zap50k {
    pub shoes: Vec<Shoe>,
    pub comparisons: Vec<Comparison>,
    /// The label files that the folder lacks.
    pub absent: Vec<&'static str>,
}

/// From a path such as `Shoes/Oxfords/Bostonian/100627.72.jpg`.
pub struct Shoe {
    /// Unique, and safe from what archives and Windows do to the folders' names.
    pub file_name: String,
    pub category: String,
    /// Shared by the colours of one shoe.
    pub product: String,
}

/// What five workers agreed on.
pub struct Comparison {
    /// Positions in `shoes`.
    pub left: usize,
    pub right: usize,
    /// A position in [`ATTRIBUTES`].
    pub attribute: usize,
    pub answer: &'static str,
    pub round: &'static str,
}

/// Takes the folder that holds the files, one above it, or any of the files.
pub fn read(path: &Path) -> Result<Zap50k, FileError> {
    let folder = find_folder(path).ok_or_else(|| {
        let reason = format!("there is no {PATHS} here. Give UT-Zap50K's ut-zap50k-data folder.");
        FileError::whole(&path.display().to_string(), reason)
    })?;
    let shoes = with_variables(&folder.join(PATHS), &["imagepath"], |paths| {
        paths.texts()?.iter().map(|path| shoe(path)).collect()
    })?;
    let (mut comparisons, mut absent) = (Vec::new(), Vec::new());
    for (file, round, variables) in ROUNDS {
        if !folder.join(file).exists() {
            absent.push(file);
            continue;
        }
        comparisons.extend(with_variables(&folder.join(file), variables, |cells| {
            labels(cells, round, shoes.len())
        })?);
    }
    Ok(Zap50k {
        shoes,
        comparisons,
        absent,
    })
}

fn find_folder(path: &Path) -> Option<PathBuf> {
    let start = match path.is_file() {
        true => Path::new(".").join(path.parent()?),
        false => path.to_owned(),
    };
    let near = WalkDir::new(start).max_depth(2).sort_by_file_name();
    let mut folders = near.into_iter().flatten().map(|entry| entry.into_path());
    folders.find(|folder| folder.join(PATHS).is_file())
}

fn with_variables<T>(
    path: &Path,
    names: &[&str],
    understand: impl Fn(&Variable) -> Option<Vec<T>>,
) -> Result<Vec<T>, FileError> {
    let refuse = |reason: String| FileError::whole(&path.display().to_string(), reason);
    let read =
        File::open(path).and_then(|file| Ok((whole(Input::File(&file))?, file.metadata()?.len())));
    let (bytes, size) = read.map_err(|error| refuse(error.to_string()))?;
    let variables = mat::read(&bytes, size).map_err(refuse)?;
    let mut all = Vec::new();
    for wanted in names {
        let found = variables.iter().find(|(name, _)| name == wanted);
        all.extend(
            found
                .and_then(|(_, value)| understand(value))
                .ok_or_else(|| {
                    refuse(format!(
                        "its variable {wanted} is missing, or not as UT-Zap50K has it. \
                         Download the file again."
                    ))
                })?,
        );
    }
    Ok(all)
}

fn shoe(path: &str) -> Option<Shoe> {
    let file_name = path.rsplit('/').next()?;
    Some(Shoe {
        file_name: file_name.to_owned(),
        category: path.split_once('/')?.0.to_owned(),
        product: file_name.split_once('.')?.0.to_owned(),
    })
}

fn labels(cells: &Variable, round: &'static str, shoes: usize) -> Option<Vec<Comparison>> {
    let Variable::Cells(cells) = cells else {
        return None;
    };
    let position = |number: f64, count: usize| {
        (number.fract() == 0.0 && (1.0..=count as f64).contains(&number))
            .then(|| number as usize - 1)
    };
    let mut comparisons = Vec::new();
    for cell in cells {
        let Variable::Numbers(matrix) = cell else {
            return None;
        };
        for row in (0..matrix.rows).map(|row| matrix.row(row)) {
            let &[left, right, attribute, label] = row.first_chunk()?;
            comparisons.push(Comparison {
                left: position(left, shoes)?,
                right: position(right, shoes).filter(|_| left != right)?,
                attribute: position(attribute, ATTRIBUTES.len())?,
                answer: ["left", "right", "same"][position(label, 3)?],
                round,
            });
        }
    }
    Some(comparisons)
}
