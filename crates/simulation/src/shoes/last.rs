//! The last: the form over which a flat pattern is bent into one shoe's shape.
//!
//! Patterns are drawn for a flat foot, with the heel at x = 0, the toe at x = 300, and y upward
//! from the ground. One pattern then serves every heel height, collar height and toe.

use tiny_skia::{Path, PathBuilder};

use super::{Shoe, Style};

pub(super) type Point = (f32, f32);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Last {
    /// How far the heel is raised.
    pub lift: f32,
    /// How far the collar is pulled up.
    collar: f32,
    /// How far the toe is drawn out.
    toe: f32,
    /// The height of the finished shoe, so that a knee boot can be scaled to fit.
    pub height: f32,
}

impl Last {
    /// How far the heel moves toward the toe for each unit that it is raised.
    pub const SHORTENING: f32 = 0.5;

    pub fn of(shoe: &Shoe) -> Self {
        let lift = 125.0 * shoe.heel;
        let (collar, height) = match shoe.style {
            Style::Sneaker => (150.0 * shoe.shaft, 135.0 + 150.0 * shoe.shaft),
            Style::WorkBoot => (200.0 * (shoe.shaft - 0.25), 135.0 + 200.0 * shoe.shaft),
            Style::DressBoot => (0.0, super::boots::shaft_top(shoe) + 0.85 * lift),
            Style::Sandal => (0.0, 115.0 + lift),
            Style::Pump | Style::Flat | Style::Oxford => (0.0, 80.0 + lift),
        };
        Self {
            lift,
            collar,
            toe: 20.0 * shoe.point - 8.0 - 12.0 * shoe.heel,
            height,
        }
    }

    /// Where a point of the pattern ends up.
    pub fn bend(&self, (x, y): Point) -> Point {
        // The shaft rises as a whole, or it would lean with the arch.
        let upright = ease(45.0, 140.0, y);
        let raised = ease(208.0, 0.0, x) * (1.0 - upright) + 0.85 * upright;
        let shortened = (1.0 - x / 208.0).max(0.0) * (1.0 - upright) + 0.72 * upright;
        let pulled = self.collar * ease(55.0, 125.0, y) * ease(215.0, 120.0, x);
        let drawn_out = self.toe * ((x - 210.0) / 90.0).max(0.0).powi(2);
        (
            x + Self::SHORTENING * self.lift * shortened + drawn_out,
            y + self.lift * raised + pulled,
        )
    }

    /// Bends an outline written in SVG's `M`, `L`, `C` and `Z`.
    pub fn path(&self, outline: &str) -> Option<Path> {
        let mut path = PathBuilder::new();
        let (mut start, mut pen) = ((0.0, 0.0), (0.0, 0.0));
        let steps = outline.split(char::is_alphabetic).skip(1);
        for (verb, numbers) in outline.chars().filter(char::is_ascii_alphabetic).zip(steps) {
            let numbers: Result<Vec<f32>, _> = numbers.split_whitespace().map(str::parse).collect();
            let curve = match (verb, &numbers.ok()?[..]) {
                ('M', &[x, y]) => {
                    (start, pen) = ((x, y), (x, y));
                    let (x, y) = self.bend(pen);
                    path.move_to(x, y);
                    continue;
                }
                ('L', &[x, y]) => [pen, pen, (x, y), (x, y)],
                ('C', &[a, b, c, d, x, y]) => [pen, (a, b), (c, d), (x, y)],
                ('Z', []) => [pen, pen, start, start],
                _ => return None,
            };
            for piece in 1..=PIECES {
                let (x, y) = self.bend(along(curve, piece as f32 / PIECES as f32));
                path.line_to(x, y);
            }
            pen = curve[3];
        }
        path.finish()
    }
}

/// A bent curve is no Bézier curve, so it is drawn as this many lines.
const PIECES: usize = 16;

/// The point at `t`, from 0 to 1, on a cubic Bézier curve.
pub(super) fn along(curve: [Point; 4], t: f32) -> Point {
    let s = 1.0 - t;
    let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
    curve
        .iter()
        .zip(weights)
        .fold((0.0, 0.0), |(x, y), (p, w)| (x + w * p.0, y + w * p.1))
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn ease(from: f32, to: f32, at: f32) -> f32 {
    let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
