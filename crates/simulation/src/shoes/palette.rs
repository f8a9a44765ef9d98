//! Colours that go together.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::Style;

/// Red, green and blue as `0xRRGGBB`, with an opacity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ink(pub u32, pub f32);

pub(super) const WHITE: Ink = Ink(0xffffff, 1.0);
pub(super) const BLACK: Ink = Ink(0x000000, 1.0);
pub(super) const GOLD: Ink = Ink(0xe0b94f, 1.0);
pub(super) const RUBBER: Ink = Ink(0x2b2725, 1.0);
pub(super) const LINING: Ink = Ink(0xdcb994, 1.0);

const BRIGHT: [u32; 10] = [
    0xd81e34, 0xf0582b, 0xf7b718, 0x1fa463, 0x0fa3b1, 0x1f62d6, 0x7441c9, 0xe6397f, 0xf08aa5,
    0x8cc63f,
];
const DEEP: [u32; 4] = [0x7a1c30, 0x1f3563, 0x1d5445, 0x4d2a63];
const LEATHER: [u32; 6] = [0x232326, 0x232326, 0x4a2c1d, 0x7b4423, 0xa9682f, 0xc79559];
const PLAIN: [u32; 5] = [0x232326, 0x4c5159, 0x9aa0a8, 0xeceae4, 0xdcbfa4];

#[derive(Clone, Copy, Debug)]
pub(super) struct Palette {
    pub body: Ink,
    pub accent: Ink,
    pub detail: Ink,
}

impl Palette {
    pub fn random(style: Style, rng: &mut ChaCha8Rng) -> Self {
        let bright = match style {
            Style::Sneaker => 0.6,
            Style::Pump | Style::Flat | Style::Sandal => 0.5,
            Style::DressBoot => 0.25,
            Style::Oxford | Style::WorkBoot => 0.08,
        };
        let sober: &[u32] = match style {
            Style::Oxford | Style::WorkBoot | Style::DressBoot => &LEATHER,
            _ => &PLAIN,
        };
        let (is_bright, is_deep) = (rng.random_bool(bright), rng.random_bool(0.2));
        let has_accent = rng.random_bool(if is_bright { 0.6 } else { bright / 2.0 });
        let mut pick = |inks: &[u32]| Ink(inks[rng.random_range(0..inks.len())], 1.0);
        let body = pick(if is_bright {
            &BRIGHT
        } else if is_deep {
            &DEEP
        } else {
            sober
        });
        let (accent, detail) = match has_accent {
            true => (pick(&BRIGHT), pick(&BRIGHT)),
            false if body.lightness() < 0.2 => (body.lighter(0.14), WHITE.darker(0.06)),
            false if body.lightness() > 0.7 => (body.darker(0.25), body.darker(0.75)),
            false => (body.darker(0.35), WHITE.darker(0.04)),
        };
        Self {
            body,
            accent,
            detail,
        }
    }

    pub fn colourfulness(&self) -> f32 {
        // Browns have chroma, but nobody calls them colourful.
        let vivid = |ink: Ink| ink.chroma() * if BRIGHT.contains(&ink.0) { 1.0 } else { 0.5 };
        (0.9 * vivid(self.body) + 0.35 * vivid(self.accent)).min(1.0)
    }

    pub fn darkness(&self) -> f32 {
        1.0 - self.body.lightness()
    }
}

impl Ink {
    pub fn lighter(self, share: f32) -> Self {
        self.mix(WHITE, share)
    }

    pub fn darker(self, share: f32) -> Self {
        self.mix(BLACK, share)
    }

    pub fn faded(self, opacity: f32) -> Self {
        Self(self.0, opacity.clamp(0.0, 1.0))
    }

    pub fn colour(self) -> tiny_skia::Color {
        let [_, red, green, blue] = self.0.to_be_bytes();
        tiny_skia::Color::from_rgba8(red, green, blue, (self.1 * 255.0) as u8)
    }

    fn mix(self, other: Self, share: f32) -> Self {
        let (from, to) = (self.0.to_be_bytes(), other.0.to_be_bytes());
        let channel =
            |at: usize| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share) as u8;
        Self(u32::from_be_bytes(std::array::from_fn(channel)), self.1)
    }

    fn lightness(self) -> f32 {
        let colour = self.colour();
        0.3 * colour.red() + 0.59 * colour.green() + 0.11 * colour.blue()
    }

    fn chroma(self) -> f32 {
        let [_, red, green, blue] = self.0.to_be_bytes();
        f32::from(red.max(green).max(blue) - red.min(green).min(blue)) / 255.0
    }
}
