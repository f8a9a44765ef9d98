//! The names that a file may use in one study.

use domain::ids::ImageId;
use domain::image::Image;
use domain::study::Study;
use domain::vocabulary::Vocabulary;
use formats::{Names, Row};
use store::Conn;

use crate::Result;

pub(super) struct KnownNames {
    pub study: Study,
    pub images: Vec<Image>,
    pub vocabulary: Vocabulary,
    pub image_names: Names<ImageId>,
    /// Positions in the vocabulary.
    pub attribute_names: Names<usize>,
}

impl KnownNames {
    pub async fn load(conn: &mut Conn, study: Study) -> Result<Self> {
        let images = store::images::list(conn, study.id).await?;
        let vocabulary = store::attributes::vocabulary(conn, study.id).await?;
        let image_names = Names::new(
            "an image of this study",
            images.iter().map(|image| (&image.name, image.id)),
        );
        let names = vocabulary.0.iter().map(|attribute| &attribute.name);
        let mut attribute_names = Names::new("an attribute of this study", names.zip(0..));
        for (position, attribute) in vocabulary.0.iter().enumerate() {
            attribute_names.also(&attribute.label, position);
        }
        Ok(Self {
            study,
            images,
            vocabulary,
            image_names,
            attribute_names,
        })
    }

    /// The row's left and right image, as the file has them.
    pub fn pair(&self, row: &Row) -> std::result::Result<(ImageId, ImageId), String> {
        let (left, right) = (
            row.find("left", &self.image_names)?,
            row.find("right", &self.image_names)?,
        );
        if left == right {
            return Err("left and right are the same image. A pair needs two.".into());
        }
        Ok((left, right))
    }
}
