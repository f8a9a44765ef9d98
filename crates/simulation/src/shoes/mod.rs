//! Drawn shoes that vary in the paper's ten attributes, with the true value of each.
//!
//! Invariant: every true value follows from something that can be seen in the drawing.

mod boots;
mod canvas;
mod heels;
mod last;
mod oxford;
mod palette;
mod sneaker;
mod trim;
mod truth;

use image::RgbImage;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use self::canvas::Canvas;
use self::last::Last;
use self::palette::Palette;

/// The paper's vocabulary for shoes, in the order of [`Shoe::attributes`].
pub const ATTRIBUTES: [&str; 10] = [
    "sporty",
    "comfortable",
    "shiny",
    "rugged",
    "fancy",
    "colorful",
    "feminine",
    "tall",
    "formal",
    "stylish",
];

/// The share of the paper's shoe pairs that each of [`ATTRIBUTES`] won.
pub const PAPER_WINS: [f64; 10] = [
    0.117, 0.092, 0.061, 0.051, 0.062, 0.186, 0.105, 0.164, 0.069, 0.095,
];

/// One design. Its dials each run from 0 to 1.
#[derive(Clone, Debug)]
pub struct Shoe {
    pub style: Style,
    palette: Palette,
    heel: f32,
    shaft: f32,
    gloss: f32,
    /// Stripes, buckles, bows or broguing, as suits the style.
    ornament: f32,
    /// A thick sole and a block heel.
    bulk: f32,
    /// A long, pointed toe.
    point: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Sneaker,
    Pump,
    Flat,
    Sandal,
    Oxford,
    WorkBoot,
    DressBoot,
}

/// `count` shoes. A longer list from the same seed begins with the shorter one.
pub fn catalogue(count: usize, seed: u64) -> Vec<Shoe> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| Shoe::random(&mut rng)).collect()
}

impl Shoe {
    fn random(rng: &mut ChaCha8Rng) -> Self {
        use Style::*;
        let styles = [
            Sneaker, Sneaker, Sneaker, Pump, Pump, Flat, Sandal, Oxford, Oxford, WorkBoot,
            DressBoot, DressBoot,
        ];
        let style = styles[rng.random_range(0..styles.len())];
        let palette = Palette::random(style, rng);
        let mut dial = || rng.random::<f32>();
        let (heel, shaft, gloss) = match style {
            Sneaker => (0.0, (dial() - 0.6).max(0.0), dial() * 0.25),
            Pump => (0.45 + dial() * 0.55, 0.0, dial().sqrt()),
            Flat => (0.04, 0.0, dial()),
            Sandal => (0.3 + dial() * 0.7, 0.0, dial()),
            Oxford => (0.12, 0.0, dial()),
            WorkBoot => (0.1, 0.25 + dial() * 0.3, dial().powi(3) * 0.6),
            DressBoot => (0.15 + dial() * 0.65, 0.25 + dial() * 0.75, dial()),
        };
        Self {
            style,
            palette,
            heel,
            shaft,
            gloss,
            ornament: dial(),
            bulk: dial(),
            point: dial(),
        }
    }

    /// A side view on white, `width` pixels wide and three quarters as high.
    pub fn draw(&self, width: u32) -> RgbImage {
        let mut canvas = Canvas::new(width, Last::of(self));
        canvas.ground_shadow();
        match self.style {
            Style::Sneaker => sneaker::draw(self, &mut canvas),
            Style::Pump | Style::Flat => heels::pump(self, &mut canvas),
            Style::Sandal => heels::sandal(self, &mut canvas),
            Style::Oxford => oxford::draw(self, &mut canvas),
            Style::WorkBoot => boots::work(self, &mut canvas),
            Style::DressBoot => boots::dress(self, &mut canvas),
        }
        canvas.into_image()
    }
}

impl Style {
    /// A word for file names and categories.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sneaker => "sneaker",
            Self::Pump => "pump",
            Self::Flat => "flat",
            Self::Sandal => "sandal",
            Self::Oxford => "oxford",
            Self::WorkBoot => "work-boot",
            Self::DressBoot => "boot",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows that hold any part of the shoe, and the mean chroma of the image.
    fn height_and_chroma(image: &RgbImage) -> (f64, f64) {
        let rows = image
            .rows()
            .filter(|row| row.clone().any(|pixel| pixel.0 != [255; 3]));
        let chroma = |pixel: &image::Rgb<u8>| {
            f64::from(pixel.0.iter().max().unwrap() - pixel.0.iter().min().unwrap())
        };
        (rows.count() as f64, image.pixels().map(chroma).sum())
    }

    #[test]
    fn taller_and_more_colorful_shoes_are_drawn_so() {
        let shoes = catalogue(60, 1);
        let seen: Vec<_> = shoes
            .iter()
            .map(|shoe| height_and_chroma(&shoe.draw(96)))
            .collect();
        let share_in_order = |attribute: usize, measure: fn(&(f64, f64)) -> f64| {
            let truth = |at: usize| shoes[at].attributes()[attribute];
            let pairs = (0..60).flat_map(|a| (0..60).map(move |b| (a, b)));
            let clear: Vec<_> = pairs.filter(|&(a, b)| truth(a) > truth(b) + 0.3).collect();
            let right = clear
                .iter()
                .filter(|&&(a, b)| measure(&seen[a]) > measure(&seen[b]));
            right.count() as f64 / clear.len() as f64
        };
        assert!(share_in_order(7, |seen| seen.0) > 0.95);
        assert!(share_in_order(5, |seen| seen.1) > 0.8);
    }

    #[test]
    fn every_attribute_spans_most_of_its_range() {
        let values: Vec<_> = catalogue(200, 2).iter().map(Shoe::attributes).collect();
        for (at, name) in ATTRIBUTES.iter().enumerate() {
            assert!(
                values.iter().all(|shoe| (0.0..=1.0).contains(&shoe[at])),
                "{name}"
            );
            assert!(values.iter().any(|shoe| shoe[at] < 0.2), "{name}");
            assert!(values.iter().any(|shoe| shoe[at] > 0.8), "{name}");
        }
    }
}
