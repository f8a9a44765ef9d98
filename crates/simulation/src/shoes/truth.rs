//! What a design's style and dials mean in the paper's words.

use super::{Shoe, Style};

impl Shoe {
    /// The true strength of each of [`super::ATTRIBUTES`], from 0 to 1.
    pub fn attributes(&self) -> [f64; 10] {
        let Self {
            heel,
            shaft,
            gloss,
            ornament,
            bulk,
            point,
            ..
        } = *self;
        let (colour, dark) = (self.palette.colourfulness(), self.palette.darkness());
        let [
            sporty,
            comfortable,
            rugged,
            fancy,
            feminine,
            formal,
            stylish,
        ] = match self.style {
            Style::Sneaker => [0.72, 0.82, 0.20, 0.00, 0.15, 0.00, 0.15],
            Style::Pump => [0.00, 0.45, 0.00, 0.30, 0.70, 0.55, 0.40],
            Style::Flat => [0.10, 0.68, 0.00, 0.20, 0.68, 0.30, 0.25],
            Style::Sandal => [0.00, 0.45, 0.00, 0.45, 0.72, 0.35, 0.45],
            Style::Oxford => [0.05, 0.50, 0.15, 0.15, 0.00, 0.68, 0.25],
            Style::WorkBoot => [0.25, 0.55, 0.75, 0.00, 0.00, 0.05, 0.05],
            Style::DressBoot => [0.03, 0.52, 0.25, 0.15, 0.45, 0.30, 0.35],
        };
        let dressy = 1.0 - sporty;
        [
            sporty * (1.0 + 0.25 * ornament + 0.15 * bulk),
            comfortable - 0.42 * heel + 0.16 * bulk - 0.08 * point,
            gloss,
            rugged + 0.22 * bulk * (1.0 - heel) - 0.08 * gloss,
            fancy + dressy * (0.38 * ornament + 0.12 * gloss) + 0.1 * heel,
            colour,
            feminine + 0.24 * heel + 0.08 * colour,
            0.08 + 0.72 * shaft + 0.34 * heel,
            formal + dressy * (0.2 * dark + 0.12 * gloss) - 0.22 * colour,
            stylish + 0.22 * point + 0.2 * heel + 0.1 * ornament + 0.08 * gloss,
        ]
        .map(|value: f32| f64::from(value.clamp(0.0, 1.0)))
    }
}
