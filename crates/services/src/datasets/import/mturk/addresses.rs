//! Finds the study's image behind the address at which a HIT showed it.

use std::collections::{HashMap, HashSet};

use domain::image::Image;
use formats::names::fold;
use percent_encoding::percent_decode_str;

pub(super) struct Addresses<'a> {
    /// Each image with its folded path from the last part to the first, by that last part.
    by_file: HashMap<String, Vec<(&'a Image, Vec<String>)>>,
    folders: HashSet<String>,
    example: &'a str,
    /// The first path that led to each image without holding its whole name.
    partial: HashMap<&'a str, String>,
}

impl<'a> Addresses<'a> {
    pub fn new(images: &'a [Image]) -> Self {
        let (mut by_file, mut folders) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for image in images {
            let parts = parts(&image.name);
            folders.extend(parts[1..].iter().cloned());
            by_file
                .entry(parts[0].clone())
                .or_default()
                .push((image, parts));
        }
        Self {
            by_file,
            folders,
            example: images.first().map_or("", |image| &image.name),
            partial: HashMap::new(),
        }
    }

    /// Whether the text ends in the file name of any image.
    pub fn knows(&self, text: &str) -> bool {
        self.path(text).is_some()
    }

    /// The image whose name shares the longest ending with the address.
    pub fn find(&mut self, address: &str) -> Result<&'a Image, String> {
        let unknown = || {
            format!(
                "{address:?} does not end in the name of an image of this study, such as {:?}. Add the image first.",
                self.example
            )
        };
        let path = self.path(address).ok_or_else(unknown)?;
        let wanted = parts(&path);
        let mut fits: Vec<_> = self.by_file[&wanted[0]]
            .iter()
            .filter_map(|(image, parts)| {
                let shared = parts
                    .iter()
                    .zip(&wanted)
                    .take_while(|(a, b)| a == b)
                    .count();
                let whole = shared == parts.len();
                // boots/1.jpg is not sandals/1.jpg, in a study that has both folders.
                let elsewhere = wanted.get(shared).is_some_and(|f| self.folders.contains(f));
                let exact = path.ends_with(&image.name);
                (whole || !elsewhere).then_some(((shared, whole, exact), *image))
            })
            .collect();
        fits.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        match fits[..] {
            [] => Err(unknown()),
            [(best, first), (next, second), ..] if best == next => Err(format!(
                "{address:?} could be the image {:?} or {:?}. Put the right one's name in its place.",
                first.name, second.name
            )),
            [((_, true, _), image), ..] => Ok(image),
            [(_, image), ..] => match self.partial.entry(&image.name).or_insert(path.clone()) {
                earlier if *earlier == path => Ok(image),
                earlier => Err(format!(
                    "{path:?} and {earlier:?} could both be the image {:?}. Put its name in the place of each that is.",
                    image.name
                )),
            },
        }
    }

    /// The first decoding of the text that ends in a known file name. S3 writes a space as `+`.
    fn path(&self, text: &str) -> Option<String> {
        let bare = text.split(['?', '#']).next().unwrap_or_default();
        let without_host = |address: &str| match address.split_once("://") {
            Some((_, rest)) => rest.split_once('/').map_or("", |(_, path)| path).to_owned(),
            None => address.to_owned(),
        };
        let decoded = |path: &str| percent_decode_str(path).decode_utf8_lossy().into_owned();
        let path = without_host(bare);
        let readings = [
            decoded(&path),
            decoded(&path.replace('+', " ")),
            without_host(text),
        ];
        readings.into_iter().find(|path| {
            let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
            self.by_file.contains_key(&fold(file))
        })
    }
}

fn parts(path: &str) -> Vec<String> {
    path.rsplit(['/', '\\']).map(fold).collect()
}
