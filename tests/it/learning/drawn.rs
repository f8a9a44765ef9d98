//! Studies of drawn images with simulated votes, imported as a lead would import them.

use std::fmt::Write;

use image::{Rgb, RgbImage};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::Project;

/// The vocabulary of the paper's faces.
pub const FACE_ATTRIBUTES: [&str; 10] = [
    "bald head",
    "dark hair",
    "eyes open",
    "good looking",
    "masculine",
    "mouth open",
    "smiling",
    "visible teeth",
    "visible forehead",
    "young",
];

/// The study "s". Image n is `n.png`, and `truth[n]` holds its strengths, from 0 to 1.
pub struct Drawn {
    pub project: Project,
    pub attributes: Vec<String>,
    pub truth: Vec<Vec<f32>>,
    rng: ChaCha8Rng,
}

impl Drawn {
    /// Bar charts with a bar for each attribute, in four blocks of 20 that no pair crosses.
    pub fn bars(attributes: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(attributes as u64);
        let truth = (0..80)
            .map(|_| (0..attributes).map(|_| rng.random()).collect())
            .collect();
        let mut drawn = Self::new(
            (0..attributes).map(|m| format!("a{m}")).collect(),
            truth,
            bars,
            rng,
        );
        let pairs = drawn.pairs(320, |a, b| a / 20 == b / 20);
        drawn.import_votes(&pairs);
        drawn.import_comparisons(&pairs);
        drawn
    }

    /// Three pictures each of 50 people, paired at random as in the paper, and grouped by person.
    pub fn faces() -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut truth = Vec::new();
        for _ in 0..50 {
            let person: Vec<f32> = (0..10).map(|_| rng.random()).collect();
            for _ in 0..3 {
                let expression = |m: usize| [2, 5, 6, 7].contains(&m);
                truth.push(
                    (0..10)
                        .map(|m| {
                            if expression(m) {
                                rng.random()
                            } else {
                                person[m]
                            }
                        })
                        .collect(),
                );
            }
        }
        let mut drawn = Self::new(FACE_ATTRIBUTES.map(String::from).into(), truth, face, rng);
        drawn.import(
            "groups",
            "image,group",
            (0..150).map(|n| format!("{n}.png,person {}", n / 3)),
        );
        let (voted, compared) = (drawn.pairs(400, |_, _| true), drawn.pairs(300, |_, _| true));
        drawn.import_votes(&voted);
        drawn.import_comparisons(&compared);
        drawn
    }

    fn new(
        attributes: Vec<String>,
        truth: Vec<Vec<f32>>,
        draw: fn(&[f32]) -> RgbImage,
        rng: ChaCha8Rng,
    ) -> Self {
        let project = Project::new();
        project.write("attributes.txt", attributes.join("\n"));
        std::fs::create_dir(project.path("images")).unwrap();
        for (n, strengths) in truth.iter().enumerate() {
            draw(strengths)
                .save(project.path(format!("images/{n}.png")))
                .unwrap();
        }
        project.run("study create s --images images --attributes attributes.txt");
        Self {
            project,
            attributes,
            truth,
            rng,
        }
    }

    pub fn import(&self, kind: &str, header: &str, rows: impl Iterator<Item = String>) {
        let file = rows.fold(format!("{header}\n"), |file, row| file + &row + "\n");
        self.project.write(&format!("{kind}.csv"), file);
        self.project.run(&format!("import s {kind} {kind}.csv"));
    }

    /// Imports the true strengths as `scores` or as `features`.
    pub fn import_truth(&self, kind: &str) {
        let row = |(n, strengths): (usize, &Vec<f32>)| {
            let mut row = format!("{n}.png");
            strengths
                .iter()
                .for_each(|strength| write!(row, ",{strength}").unwrap());
            row
        };
        self.import(
            kind,
            &format!("image,{}", self.attributes.join(",")),
            self.truth.iter().enumerate().map(row),
        );
    }

    fn pairs(&mut self, count: usize, allowed: fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
        let mut pairs = std::collections::BTreeSet::new();
        while pairs.len() < count {
            let [a, b] = [(); 2].map(|()| self.rng.random_range(0..self.truth.len()));
            pairs.extend((a < b && allowed(a, b)).then_some((a, b)));
        }
        pairs.into_iter().collect()
    }

    /// Each of seven judges names the widest difference as they see it, through some noise.
    fn import_votes(&mut self, pairs: &[(usize, usize)]) {
        let mut rows = Vec::new();
        for (&(a, b), judge) in pairs
            .iter()
            .flat_map(|pair| (0..7).map(move |judge| (pair, judge)))
        {
            let gaps = self.truth[a]
                .iter()
                .zip(&self.truth[b])
                .map(|(a, b)| (a - b).abs());
            let seen = gaps
                .map(|gap| gap + self.rng.random_range(0.0..0.2))
                .zip(&self.attributes);
            let (_, attribute) = seen.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            rows.push(format!("{a}.png,{b}.png,simulated-{judge},{attribute}"));
        }
        self.import("votes", "left,right,worker,attribute", rows.into_iter());
    }

    fn import_comparisons(&self, pairs: &[(usize, usize)]) {
        let row = |&(a, b): &(usize, usize), m: usize| {
            let answer = match self.truth[a][m] - self.truth[b][m] {
                0.05.. => "left",
                ..-0.05 => "right",
                _ => "same",
            };
            format!(
                "{a}.png,{b}.png,simulated-0,{},{answer}",
                self.attributes[m]
            )
        };
        let rows = pairs
            .iter()
            .flat_map(|pair| (0..self.attributes.len()).map(move |m| row(pair, m)));
        self.import("comparisons", "left,right,worker,attribute,answer", rows);
    }
}

pub fn bars(strengths: &[f32]) -> RgbImage {
    RgbImage::from_fn(120, 64, |x, y| {
        let m = x as usize * strengths.len() / 120;
        let colour = std::array::from_fn(|channel| if channel == m % 3 { 220 } else { 30 });
        Rgb(if (63 - y) as f32 / 64.0 < strengths[m] {
            colour
        } else {
            [255; 3]
        })
    })
}

/// A cartoon in which each attribute moves or colours one part. Good looks are rosy cheeks.
fn face(strengths: &[f32]) -> RgbImage {
    let &[
        bald,
        dark,
        eyes,
        looks,
        masculine,
        open,
        smile,
        teeth,
        forehead,
        young,
    ] = strengths
    else {
        panic!("a face has ten attributes")
    };
    RgbImage::from_fn(96, 96, |x, y| {
        let (x, y) = ((x as f32 - 47.5).abs(), y as f32);
        let within = |at: (f32, f32), size: (f32, f32)| {
            ((x - at.0) / size.0).hypot((y - at.1) / size.1) < 1.0
        };
        let lips = 76.0 - (smile - 0.3) * x * x / 25.0;
        let in_mouth = x < 16.0 && (y - lips).abs() < 2.0 + 6.0 * open;
        let colour = if !within((0.0, 48.0), (30.0 + 16.0 * masculine, 46.0)) {
            [120.0, 170.0, 220.0]
        } else if y < 32.0 - 16.0 * forehead && x > 18.0 * bald {
            [230.0, 190.0, 70.0].map(|level| level * (1.0 - 0.9 * dark))
        } else if within((13.0, 44.0), (8.0, 1.0 + 6.0 * eyes)) {
            [20.0, 110.0, 60.0]
        } else if in_mouth {
            if x < 14.0 * teeth && (y - lips).abs() < 2.0 {
                [255.0; 3]
            } else {
                [150.0, 20.0, 30.0]
            }
        } else if within((20.0, 58.0), (1.0 + 8.0 * looks, 6.0)) {
            [250.0, 110.0, 160.0]
        } else {
            let wrinkle = if (y as u32).is_multiple_of(4) {
                0.6 + 0.4 * young
            } else {
                1.0
            };
            [235.0, 195.0, 165.0].map(|level| level * wrinkle)
        };
        Rgb(colour.map(|level| level as u8))
    })
}
