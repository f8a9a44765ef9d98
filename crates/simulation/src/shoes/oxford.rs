//! Oxfords, from plain to full brogue.

use super::canvas::Canvas;
use super::palette::{BLACK, Ink, LINING, RUBBER};
use super::{Shoe, trim};

const UPPER: &str = "M 10 8 C -2 28 2 62 11 84 C 36 74 66 68 88 78 C 100 84 108 92 118 95 \
    C 150 80 186 60 226 51 C 258 45 284 42 294 30 C 299 22 298 14 296 8 Z";
const SOLE: Ink = Ink(0x4a3020, 1.0);

pub(super) fn draw(shoe: &Shoe, canvas: &mut Canvas) {
    let palette = shoe.palette;
    let (seam, hole) = (palette.body.darker(0.55), BLACK.faded(0.6));
    trim::heel(canvas, SOLE, 64.0, 0.0);
    canvas.panel(
        "M 11 84 C 44 86 84 88 114 95 L 100 60 L 20 60 Z",
        LINING.darker(0.25),
    );
    canvas.panel(
        "M 102 84 C 102 96 108 103 116 102 L 170 70 Z",
        palette.body.darker(0.2),
    );
    canvas.body(UPPER, palette.body, |canvas| {
        let quarter = "M 190 66 C 172 46 140 36 112 6";
        if shoe.ornament > 0.5 {
            canvas.panel(
                "M 240 56 C 252 34 214 28 178 6 L 305 6 L 305 56 Z",
                palette.accent,
            );
            canvas.panel("M -5 62 C 30 58 62 40 76 6 L -5 6 Z", palette.accent);
            let punched = [
                "M 245 54 C 257 32 220 25 188 8",
                "M 0 56 C 28 52 56 36 69 8",
                "M 195 63 C 176 42 146 33 120 7",
            ];
            for row in punched {
                canvas.dashes(row, palette.accent.lighter(0.5), 3.6, [0.01, 6.5]);
                canvas.dashes(row, hole, 2.4, [0.01, 6.5]);
            }
        } else if shoe.ornament > 0.2 {
            canvas.line("M 236 52 C 228 38 226 22 228 6", seam, 1.3);
            canvas.stitches("M 240 52 C 232 38 230 22 232 6", palette.body);
        }
        canvas.line(quarter, seam, 1.3);
        canvas.stitches("M 186 68 C 168 49 136 39 107 7", palette.body);
        canvas.stitches(
            "M 10 78 C 36 68 66 62 90 72 C 102 78 110 86 120 89",
            palette.body,
        );
        canvas.shine(
            [(214.0, 45.0), (244.0, 40.0), (270.0, 39.0), (287.0, 28.0)],
            7.0,
            shoe.gloss,
        );
        canvas.shine(
            [(19.0, 68.0), (12.0, 54.0), (12.0, 38.0), (19.0, 24.0)],
            6.0,
            shoe.gloss,
        );
        canvas.shine(
            [(72.0, 52.0), (94.0, 58.0), (120.0, 58.0), (148.0, 52.0)],
            5.0,
            shoe.gloss,
        );
    });
    let row = [(122.0, 82.0), (138.0, 75.0), (154.0, 67.0), (170.0, 60.0)];
    trim::laces(canvas, row, 5, palette.body.darker(0.45), 2.0);
    trim::knot(canvas, (126.0, 92.0), palette.body.darker(0.45), 1.2);
    let top = 8.0 + 6.0 * shoe.bulk;
    canvas.panel(
        &format!(
            "M 5 {top} L 270 {top} L 301 {} L 301 5 C 286 1 268 0 240 0 L 6 1 Z",
            top + 3.0
        ),
        SOLE,
    );
    canvas.stitches(&format!("M 9 {0} L 270 {0} L 298 {top}", top - 3.0), SOLE);
    canvas.line("M 170 0 L 240 0 C 268 0 286 1 300 5", RUBBER, 1.6);
}
