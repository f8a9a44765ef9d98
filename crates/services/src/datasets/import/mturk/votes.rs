//! Reads the votes from HITs that used the lead's own form.

use domain::hint::Hint;
use domain::ids::ImageId;
use domain::image::Image;
use domain::mturk::Status;
use formats::FileError;
use formats::mturk::{Assignment, Results};

use super::addresses::Addresses;
use super::columns::{MturkColumns, PairColumns};
use super::finder::Finder;
use crate::datasets::import::KnownNames;

pub(super) struct Vote {
    /// The smaller id first, as a task has them.
    pub pair: (ImageId, ImageId),
    pub attribute: String,
}

pub(super) struct ParsedVotes {
    /// For each assignment. Rejected work has only the votes that could be read.
    pub votes: Vec<Vec<Vote>>,
    /// A sentence on which columns were read.
    pub understood: Option<String>,
    pub unused_columns: Vec<String>,
}

pub(super) fn read(
    results: &Results,
    named: &MturkColumns,
    known: &KnownNames,
) -> Result<ParsedVotes, FileError> {
    let addresses = Addresses::new(&known.images);
    let finder = Finder {
        results,
        addresses: &addresses,
        attributes: &known.option_names,
    };
    let columns = match finder.find(named) {
        Ok(columns) => columns,
        Err(_)
            if results
                .assignments
                .iter()
                .all(|a| a.status == Status::Rejected) =>
        {
            Vec::new()
        }
        Err(reason) => {
            return Err(FileError::whole(&results.file, reason).with_hint(Hint::NameMturkColumns));
        }
    };
    let mut reader = Reader { known, addresses };
    let votes = results.each(|assignment| {
        let votes = columns
            .iter()
            .filter_map(|pair| reader.vote(pair, assignment).transpose());
        match assignment.status {
            Status::Rejected => Ok(votes.flatten().collect()),
            _ => votes.collect(),
        }
    })?;

    let describe = |pair: &PairColumns| {
        let [left, right] = pair.images.map(|column| &results.columns[column]);
        format!(
            "images from {left} and {right}, and the answer from {}",
            pair.answer.name(results)
        )
    };
    let described: Vec<String> = columns.iter().map(describe).collect();
    let is_used = |column| {
        columns
            .iter()
            .any(|pair| pair.images.contains(&column) || pair.answer.uses(column))
    };
    let unused = results
        .columns
        .iter()
        .enumerate()
        .filter(|(column, _)| !is_used(*column));
    Ok(ParsedVotes {
        votes,
        understood: (!columns.is_empty())
            .then(|| format!("Took the {}.", described.join("; the "))),
        unused_columns: unused.map(|(_, name)| name.clone()).collect(),
    })
}

struct Reader<'a> {
    known: &'a KnownNames,
    addresses: Addresses<'a>,
}

impl<'a> Reader<'a> {
    fn vote(
        &mut self,
        columns: &PairColumns,
        assignment: &Assignment,
    ) -> Result<Option<Vote>, String> {
        let Some(chosen) = columns.answer.read(assignment)? else {
            return Ok(None);
        };
        let attribute = self.known.option(chosen)?.to_owned();
        let [left, right] = columns
            .images
            .map(|column| self.image(assignment.field(column)));
        let (left, right) = (left?, right?);
        if left.id == right.id {
            return Err(format!(
                "both images are {:?}. A pair needs two, so remove the row.",
                left.name
            ));
        }
        let pair = (left.id.min(right.id), left.id.max(right.id));
        Ok(Some(Vote { pair, attribute }))
    }

    fn image(&mut self, address: &str) -> Result<&'a Image, String> {
        match address {
            "" => Err(
                "there is an answer, but an image is missing. Fill it in or remove the row.".into(),
            ),
            _ => self.addresses.find(address),
        }
    }
}
