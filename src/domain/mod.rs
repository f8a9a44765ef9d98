//! The words of the product as types. Invariant: nothing here knows any other module.

pub mod account;
pub mod assignment;
pub mod dataset;
pub mod folds;
pub mod ids;
pub mod image;
pub mod link;
pub mod money;
pub mod mturk;
pub mod paging;
pub mod panel;
pub mod pay;
pub mod preference;
pub mod question;
pub mod recruitment;
pub mod run;
pub mod sampling;
pub mod secret;
pub mod seed;
pub mod settings;
pub mod showing;
pub mod starters;
pub mod study;
pub mod task;
pub mod text;
pub mod vocabulary;
pub mod worker;

/// Why a value that a person supplied cannot be used, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(pub String);

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Invalid {}

/// Declares an enum that is one fixed word in JSON, on the command line and in the database.
// A word is a `tt` because utoipa passes over a rename that is captured as a `literal`.
macro_rules! word_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $word:tt),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl From<$name> for &'static str {
            fn from(word: $name) -> Self {
                word.as_str()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::domain::Invalid;

            fn from_str(word: &str) -> std::result::Result<Self, Self::Err> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err($crate::domain::Invalid(format!(
                        "{word:?} is not one of: {}",
                        [$($word),+].join(", ")
                    ))),
                }
            }
        }
    };
}
pub(crate) use word_enum;
