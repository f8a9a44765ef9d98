//! The files of a dataset. Import and export share these names and columns.

use super::question::Question;
use super::word_enum;

word_enum! {
    /// In an order in which they can be imported: folds can move only until pairs exist.
    FileKind {
        Attributes = "attributes",
        Groups = "groups",
        Folds = "folds",
        Categories = "categories",
        Features = "features",
        Scores = "scores",
        Votes = "votes",
        Pairs = "pairs",
        Comparisons = "comparisons",
        Presence = "presence",
        Dominance = "dominance",
        Discoveries = "discoveries",
        Preferences = "preferences",
        /// Batch results or listed assignments from Mechanical Turk. Import only.
        Mturk = "mturk",
    }
}

word_enum! {
    /// How a table is written. The word is also the file's extension.
    Format { Csv = "csv", JsonLines = "jsonl", Parquet = "parquet" }
}

word_enum! {
    /// Sets of images, of which no two share an image, a group or a duplicate.
    Split { Train = "train", Validation = "validation", Test = "test" }
}

/// An export says what produced each answer in this column, and an import reads it back.
pub const SOURCE_COLUMN: &str = "label_source";
/// Whether a preference's description came from the model or from the judges' votes.
pub const BASIS_COLUMN: &str = "described_by";

/// What an export may add to a file of answers.
pub const ADDED_COLUMNS: [&str; 6] = [
    BASIS_COLUMN,
    SOURCE_COLUMN,
    "shown_swapped",
    "elapsed_ms",
    "task",
    "split",
];

impl Split {
    /// The last fold tests, and the one before it validates where that leaves one to train on.
    pub fn of_fold(fold: usize, folds: usize) -> Self {
        match folds - fold {
            _ if fold == 0 => Self::Train,
            1 => Self::Test,
            2 => Self::Validation,
            _ => Self::Train,
        }
    }
}

impl FileKind {
    /// The columns that a file must have. Features and scores go on with their numbers.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Attributes => &["attribute"],
            Self::Groups => &["image", "group"],
            Self::Folds => &["image", "fold"],
            Self::Categories => &["image", "category"],
            Self::Features | Self::Scores => &["image"],
            Self::Mturk => &["assignmentid", "workerid", "assignmentstatus"],
            Self::Pairs => &["left", "right"],
            Self::Votes => &["left", "right", "worker", "attribute"],
            Self::Comparisons => &["left", "right", "worker", "attribute", "answer"],
            Self::Presence => &["image", "worker", "attribute", "answer"],
            Self::Dominance => &[
                "category",
                "first",
                "second",
                "worker",
                "attribute",
                "answer",
            ],
            Self::Discoveries => &["left", "right", "worker", "text"],
            Self::Preferences => &[
                "left",
                "right",
                "worker",
                "description",
                "baseline",
                "answer",
            ],
        }
    }

    /// The question whose answers the file holds, if it holds answers.
    pub fn question(self) -> Option<Question> {
        Question::ALL
            .iter()
            .copied()
            .find(|&question| Self::of(question) == self)
    }

    pub fn of(question: Question) -> Self {
        match question {
            Question::Prominence => Self::Votes,
            Question::Comparison => Self::Comparisons,
            Question::Presence => Self::Presence,
            Question::Dominance => Self::Dominance,
            Question::Discovery => Self::Discoveries,
            Question::Preference => Self::Preferences,
        }
    }
}
