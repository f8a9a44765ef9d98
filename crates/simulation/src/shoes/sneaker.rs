//! Trainers and high-tops.

use super::canvas::Canvas;
use super::palette::{BLACK, RUBBER, WHITE};
use super::{Shoe, trim};

const UPPER: &str = "M 9 20 C -1 48 6 84 12 112 C 15 121 27 120 34 112 C 50 94 76 94 92 110 \
    C 98 117 108 120 118 116 C 156 98 196 78 238 68 C 274 60 297 52 296 22 Z";

pub(super) fn draw(shoe: &Shoe, canvas: &mut Canvas) {
    let palette = shoe.palette;
    canvas.panel(
        "M 20 114 C 46 112 80 112 104 118 L 100 80 L 24 80 Z",
        palette.accent.darker(0.55),
    );
    canvas.panel(
        "M 92 104 C 90 124 98 138 110 136 C 134 122 170 98 214 74 L 150 70 Z",
        palette.accent,
    );
    canvas.body(UPPER, palette.body, |canvas| {
        side(shoe, canvas);
        canvas.panel("M -5 84 C 26 82 58 62 72 16 L -5 16 Z", palette.accent);
        canvas.stitches("M 0 78 C 24 76 52 58 65 20", palette.accent);
        canvas.panel("M 246 74 C 252 52 236 36 214 16 L 305 16 L 305 74 Z", palette.accent);
        canvas.stitches("M 252 68 C 256 50 244 36 226 20", palette.accent);
        let stay = "M 92 114 C 94 102 98 98 106 95 C 140 80 170 66 204 59 C 214 58 219 66 218 80 L 120 130 Z";
        canvas.panel(stay, palette.body.darker(0.14));
        canvas.band("M 10 112 C 15 121 27 120 34 112 C 50 94 76 94 92 110", palette.accent, 11.0);
        canvas.shine([(222.0, 63.0), (250.0, 58.0), (272.0, 54.0), (286.0, 42.0)], 5.0, shoe.gloss);
    });
    let row = [(112.0, 106.0), (142.0, 92.0), (172.0, 78.0), (203.0, 69.0)];
    trim::laces(
        canvas,
        row,
        6 + (shoe.shaft * 8.0) as usize,
        WHITE.darker(0.03),
        3.6,
    );
    trim::knot(canvas, (120.0, 120.0), WHITE.darker(0.03), 2.8);
    sole(shoe, canvas);
}

fn side(shoe: &Shoe, canvas: &mut Canvas) {
    let ink = shoe.palette.detail;
    if shoe.ornament > 0.66 {
        canvas.panel(
            "M 40 70 L 112 44 L 118 60 L 214 34 L 132 78 L 124 62 Z",
            ink,
        );
        for x in [84, 100, 116] {
            canvas.dashes(
                &format!("M {x} 84 L {} 74", x + 8),
                BLACK.faded(0.3),
                2.0,
                [0.01, 5.0],
            );
        }
    } else if shoe.ornament > 0.28 {
        canvas.band("M 62 74 C 100 72 132 60 178 58", ink, 7.0);
        canvas.band("M 76 58 C 112 56 146 45 204 44", ink, 7.0);
    } else {
        canvas.stitches("M 100 96 C 108 70 130 44 164 22", shoe.palette.body);
        canvas.stitches("M 105 96 C 113 70 135 44 170 22", shoe.palette.body);
    }
}

fn sole(shoe: &Shoe, canvas: &mut Canvas) {
    let foam = WHITE.darker(0.02);
    if shoe.bulk < 0.4 {
        canvas.panel("M 6 27 L 240 25 C 262 25 284 27 298 30 C 303 18 299 5 284 3 C 270 1 250 0 230 0 L 14 0 C 3 0 2 14 6 27 Z", foam);
        canvas.line(
            "M 6 17 L 240 15 C 262 15 284 17 298 20",
            shoe.palette.accent,
            2.6,
        );
        return;
    }
    let top = 26.0 + 22.0 * shoe.bulk;
    let outline = format!(
        "M 5 {top} C 40 {} 70 {top} 110 30 C 160 20 230 22 268 29 C 282 32 292 35 298 39 \
         C 306 24 290 11 268 6 C 250 2 236 1 220 1 L 22 1 C -4 1 -4 22 5 {top} Z",
        top - 8.0
    );
    canvas.body(&outline, foam, |canvas| {
        canvas.band(
            "M 18 20 C 40 17 60 21 84 17",
            shoe.palette.detail.darker(0.08),
            6.0,
        );
        canvas.line("M 104 18 C 150 10 210 11 262 18", BLACK.faded(0.14), 1.6);
    });
    let tread = "M 12 4 C 16 2 20 2 26 2 L 220 2 C 250 2 280 8 295 20";
    canvas.line(tread, shoe.palette.accent.darker(0.2), 5.0);
    canvas.dashes(
        "M 22 0 L 220 0 C 250 0 274 5 288 12",
        RUBBER,
        3.0,
        [8.0, 8.0],
    );
}
