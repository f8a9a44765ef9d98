//! Painting on a shoe's last (its form): fills, seams and light.

use image::RgbImage;
use tiny_skia::{
    FillRule, GradientStop, LineCap, LineJoin, LinearGradient, Mask, Paint, Path, PathBuilder,
    Pixmap, Rect, SpreadMode, Stroke, StrokeDash, Transform,
};

use super::last::{Last, Point};
use super::palette::{BLACK, Ink, WHITE};

pub(super) struct Canvas {
    pixmap: Pixmap,
    view: Transform,
    clip: Option<Mask>,
    pub last: Last,
}

impl Canvas {
    pub fn new(width: u32, last: Last) -> Self {
        let width = width.max(4);
        let mut pixmap = Pixmap::new(width, width * 3 / 4).expect("the size is not zero");
        pixmap.fill(WHITE.colour());
        // The view is 400 by 300. A low shoe stands higher in it, as in a catalogue's photo.
        let zoom = (262.0 / last.height).min(1.12);
        let middle = 150.0 + 0.4 * Last::SHORTENING * last.lift;
        let ground = (150.0 + zoom * last.height / 2.0).max(222.0);
        let pixels = width as f32 / 400.0;
        let view = Transform::from_row(zoom, 0.0, 0.0, -zoom, 200.0 - middle * zoom, ground);
        Self {
            pixmap,
            view: view.post_scale(pixels, pixels),
            clip: None,
            last,
        }
    }

    pub fn into_image(self) -> RgbImage {
        let rgb = self
            .pixmap
            .data()
            .chunks_exact(4)
            .flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]);
        RgbImage::from_vec(self.pixmap.width(), self.pixmap.height(), rgb.collect())
            .expect("there are three bytes a pixel")
    }

    pub fn ground_shadow(&mut self) {
        for ring in 0..7 {
            let (spread, left) = (ring as f32, Last::SHORTENING * self.last.lift + 14.0);
            let oval = Rect::from_ltrb(
                left - 4.0 * spread,
                -2.0 - spread,
                284.0 + 4.0 * spread,
                1.0 + spread,
            );
            if let Some(oval) = oval.and_then(PathBuilder::from_oval) {
                self.fill_path(&oval, &solid(BLACK.faded(0.028)));
            }
        }
    }

    /// A piece of material: lit from above, with a darker edge.
    pub fn panel(&mut self, outline: &str, ink: Ink) {
        let path = self.path(outline);
        let (top, bottom) = (path.bounds().bottom(), path.bounds().top());
        let stops = [
            (0.0, ink.lighter(0.12)),
            (0.5, ink),
            (1.0, ink.darker(0.16)),
        ];
        let stops = stops
            .map(|(at, ink)| GradientStop::new(at, ink.colour()))
            .to_vec();
        let (from, to) = ((0.0, top).into(), (0.0, bottom).into());
        let mut paint = solid(ink);
        if let Some(light) =
            LinearGradient::new(from, to, stops, SpreadMode::Pad, Transform::identity())
        {
            paint.shader = light;
        }
        self.fill_path(&path, &paint);
        self.stroke_path(&path, ink.darker(0.45).faded(0.75), 1.0, None);
    }

    /// A panel with whatever `details` paints cut to its outline, then rounded by shade.
    pub fn body(&mut self, outline: &str, ink: Ink, details: impl FnOnce(&mut Self)) {
        self.panel(outline, ink);
        let path = self.path(outline);
        self.clip = Mask::new(self.pixmap.width(), self.pixmap.height());
        if let Some(clip) = &mut self.clip {
            clip.fill_path(&path, FillRule::Winding, true, self.view);
        }
        details(self);
        for width in [4.0, 9.0, 15.0, 22.0] {
            self.stroke_path(&path, BLACK.faded(0.04), width, None);
        }
        self.clip = None;
    }

    pub fn fill(&mut self, outline: &str, ink: Ink) {
        self.fill_path(&self.path(outline), &solid(ink));
    }

    pub fn line(&mut self, outline: &str, ink: Ink, width: f32) {
        self.stroke_path(&self.path(outline), ink, width, None);
    }

    /// A band with a darker edge: a strap or a lace.
    pub fn band(&mut self, outline: &str, ink: Ink, width: f32) {
        self.line(outline, ink.darker(0.4), width + 1.6);
        self.line(outline, ink, width);
    }

    /// Dashes of `dash` with gaps of `gap`: stitches, or with no length, punched holes.
    pub fn dashes(&mut self, outline: &str, ink: Ink, width: f32, [dash, gap]: [f32; 2]) {
        self.stroke_path(
            &self.path(outline),
            ink,
            width,
            StrokeDash::new(vec![dash, gap], 0.0),
        );
    }

    pub fn stitches(&mut self, outline: &str, on: Ink) {
        self.dashes(outline, on.lighter(0.55).faded(0.8), 0.9, [3.0, 3.0]);
    }

    pub fn dot(&mut self, at: Point, radius: f32, ink: Ink) {
        let (x, y) = self.last.bend(at);
        if let Some(circle) = PathBuilder::from_circle(x, y, radius) {
            self.fill_path(&circle, &solid(ink));
        }
    }

    /// A soft sheen along a curve, which gloss sharpens into a bright, tapered reflection.
    pub fn shine(&mut self, [a, b, c, d]: [Point; 4], width: f32, gloss: f32) {
        let spine = format!(
            "M {} {} C {} {} {} {} {} {}",
            a.0, a.1, b.0, b.1, c.0, c.1, d.0, d.1
        );
        for spread in [1.2, 1.9, 2.6, 3.3, 4.0] {
            self.line(&spine, WHITE.faded(0.012 + 0.04 * gloss), width * spread);
        }
        let length = (d.0 - a.0).hypot(d.1 - a.1);
        let (x, y) = ((d.1 - a.1) / length * width, (a.0 - d.0) / length * width);
        let back = format!(
            "C {} {} {} {} {} {} Z",
            c.0 + x,
            c.1 + y,
            b.0 + x,
            b.1 + y,
            a.0,
            a.1
        );
        self.fill(
            &format!("{spine} {back}"),
            WHITE.faded(1.35 * (gloss - 0.3)),
        );
    }

    /// Paints in the shoe's own space, for parts that the last must not bend.
    pub fn unbent(&mut self, paint: impl FnOnce(&mut Self)) {
        let last = std::mem::take(&mut self.last);
        paint(self);
        self.last = last;
    }

    fn path(&self, outline: &str) -> Path {
        self.last
            .path(outline)
            .expect("the patterns are well formed")
    }

    fn fill_path(&mut self, path: &Path, paint: &Paint) {
        self.pixmap.fill_path(
            path,
            paint,
            FillRule::Winding,
            self.view,
            self.clip.as_ref(),
        );
    }

    fn stroke_path(&mut self, path: &Path, ink: Ink, width: f32, dash: Option<StrokeDash>) {
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke {
            width,
            line_cap,
            line_join,
            dash,
            ..Stroke::default()
        };
        self.pixmap
            .stroke_path(path, &solid(ink), &stroke, self.view, self.clip.as_ref());
    }
}

fn solid(ink: Ink) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(ink.colour());
    paint
}
