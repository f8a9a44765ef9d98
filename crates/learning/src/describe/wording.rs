//! How one attribute is said.

use super::Direction;

/// "The most tall" is not English. Longer adjectives read well with "most".
const SHORT_ADJECTIVES: [&str; 24] = [
    "bold", "bright", "clean", "dark", "deep", "full", "high", "light", "long", "low", "narrow",
    "new", "old", "plain", "rough", "round", "sharp", "short", "small", "smooth", "soft", "tall",
    "thick", "young",
];

/// The paper's attributes of faces that do not fit into "is more …".
const FACES: [(&str, &str, &str); 9] = [
    ("bald head", "is balder", "is less bald"),
    ("dark hair", "has darker hair", "has lighter hair"),
    ("eyes open", "has more open eyes", "has less open eyes"),
    ("good looking", "is better looking", "is less good looking"),
    (
        "mouth open",
        "has a more open mouth",
        "has a less open mouth",
    ),
    ("smiling", "smiles more", "smiles less"),
    (
        "visible teeth",
        "has more visible teeth",
        "has less visible teeth",
    ),
    (
        "visible forehead",
        "has a more visible forehead",
        "has a less visible forehead",
    ),
    ("young", "looks younger", "looks older"),
];

/// Two phrases that complete "The left face … than the right face", each starting with its verb.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wording {
    pub more: String,
    pub less: String,
}

impl Wording {
    /// For an attribute that gives no wording of its own.
    pub fn usual(label: &str) -> Self {
        // A label may be capitalised for its button. An acronym keeps its capitals.
        let label = if label.chars().skip(1).any(char::is_uppercase) {
            label.to_owned()
        } else {
            label.to_lowercase()
        };
        if let Some((_, more, less)) = FACES.iter().find(|(name, ..)| *name == label) {
            return Self {
                more: (*more).into(),
                less: (*less).into(),
            };
        }
        Self {
            more: format!("is more {label}"),
            less: format!("is less {label}"),
        }
    }

    pub fn phrase(&self, direction: Direction) -> &str {
        match direction {
            Direction::More => &self.more,
            Direction::Less => &self.less,
        }
    }

    /// The verb, and the rest of the phrase.
    pub fn parts(&self, direction: Direction) -> (&str, &str) {
        let phrase = self.phrase(direction);
        phrase.split_once(' ').unwrap_or((phrase, ""))
    }

    /// The phrase without a leading "is" or "has": "taller", "darker hair", "smiles more".
    pub fn short(&self, direction: Direction) -> &str {
        match self.parts(direction) {
            ("is" | "has" | "looks", rest) => rest,
            _ => self.phrase(direction),
        }
    }

    /// The rest of the phrase as a superlative, such as "darkest hair", where English has a rule.
    pub(super) fn superlative(&self, direction: Direction) -> Option<String> {
        let rest = self.parts(direction).1;
        let rest = ["a ", "an "]
            .iter()
            .find_map(|a| rest.strip_prefix(a))
            .unwrap_or(rest);
        let (comparative, tail) = rest.split_at(rest.find([' ', '-']).unwrap_or(rest.len()));
        let superlative = match comparative {
            "more" if SHORT_ADJECTIVES.contains(&tail.trim()) => {
                return Some(format!("{}est", tail.trim()));
            }
            "more" => "most".to_owned(),
            "less" => "least".to_owned(),
            "better" => "best".to_owned(),
            "worse" => "worst".to_owned(),
            // In "has leather straps" the first word only looks like a comparative.
            _ if tail.contains(" more") || tail.contains(" less") => return None,
            word => format!("{}est", word.strip_suffix("er")?),
        };
        Some(superlative + tail)
    }
}
