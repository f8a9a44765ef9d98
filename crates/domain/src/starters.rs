//! The paper's two vocabularies, for a new study to start from. The help lines are ours.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Starter {
    pub name: &'static str,
    /// One attribute a line, as `name | help`.
    pub list: &'static str,
}

pub const STARTERS: [Starter; 2] = [
    Starter {
        name: "shoes",
        list: "sporty | made for running or games\n\
               comfortable | looks easy to wear all day\n\
               shiny | glossy or glittering\n\
               rugged | built for rough ground\n\
               fancy | ornate or decorated\n\
               colorful | bright, or of many colors\n\
               feminine | styled for women\n\
               tall | reaches higher up the leg\n\
               formal | for an office or a ceremony\n\
               stylish | fashionable",
    },
    Starter {
        name: "faces",
        list: "bald head | how little hair there is\n\
               dark hair | how dark the hair is\n\
               eyes open | how wide the eyes are\n\
               good looking | how attractive the face is\n\
               masculine | how manly the face looks\n\
               mouth open | how far apart the lips are\n\
               smiling | how broad the smile is\n\
               visible teeth | how much of the teeth shows\n\
               visible forehead | how much of the forehead shows\n\
               young | how young the person looks",
    },
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vocabulary::NewAttribute;

    #[test]
    fn each_has_the_papers_ten_attributes() {
        for starter in STARTERS {
            assert_eq!(NewAttribute::parse_list(starter.list).unwrap().len(), 10);
        }
    }
}
