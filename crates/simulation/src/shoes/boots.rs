//! Work boots, and dress boots from the ankle to the knee.

use super::canvas::Canvas;
use super::palette::{BLACK, GOLD, Ink, LINING, RUBBER};
use super::{Shoe, trim};

const WORK_UPPER: &str = "M 9 20 C -2 50 12 92 14 120 L 10 164 C 44 160 84 164 118 174 \
    C 120 140 136 112 168 94 C 194 80 220 76 248 76 C 284 76 299 56 295 20 Z";

pub(super) fn work(shoe: &Shoe, canvas: &mut Canvas) {
    let palette = shoe.palette;
    canvas.band("M 14 150 C -4 160 -2 186 14 166", palette.accent, 4.0);
    canvas.panel(
        "M 96 160 C 98 184 114 190 126 184 C 128 146 144 116 182 90 L 120 90 Z",
        palette.body.darker(0.25),
    );
    canvas.body(WORK_UPPER, palette.body, |canvas| {
        canvas.panel(
            "M -5 96 C 40 92 70 66 78 16 L -5 16 Z",
            palette.body.darker(0.15),
        );
        canvas.stitches("M 0 90 C 36 86 64 62 72 20", palette.body);
        canvas.line(
            "M 194 86 C 186 56 150 50 128 16",
            palette.body.darker(0.5),
            1.4,
        );
        canvas.stitches("M 189 86 C 181 59 145 54 122 18", palette.body);
        canvas.stitches("M 185 88 C 177 62 141 57 117 19", palette.body);
        canvas.stitches("M 92 164 C 96 126 116 92 172 68", palette.body);
        if shoe.ornament > 0.5 {
            canvas.panel(
                "M 244 84 C 234 60 232 38 236 16 L 305 16 L 305 84 Z",
                palette.accent,
            );
            canvas.stitches("M 250 78 C 240 58 238 38 242 20", palette.accent);
        }
        canvas.panel(
            "M 0 180 L 0 136 C 34 130 70 138 90 152 L 92 180 Z",
            palette.accent.darker(0.3),
        );
        canvas.line("M 6 150 C 36 146 66 150 90 160", BLACK.faded(0.35), 1.4);
        canvas.shine(
            [(212.0, 67.0), (244.0, 66.0), (272.0, 70.0), (285.0, 48.0)],
            6.0,
            shoe.gloss,
        );
    });
    let row = [
        (107.0, 160.0),
        (110.0, 130.0),
        (128.0, 100.0),
        (172.0, 80.0),
    ];
    trim::laces(canvas, row, 7, GOLD.darker(0.12), 3.2);
    trim::knot(canvas, (122.0, 164.0), GOLD.darker(0.12), 2.2);
    let depth = 4.0 + 5.0 * shoe.bulk;
    trim::heel(canvas, RUBBER, 66.0, 0.0);
    canvas.panel(
        "M 4 26 L 298 28 C 303 22 303 14 299 8 L 240 6 L 100 6 L 4 2 Z",
        RUBBER.lighter(0.06),
    );
    canvas.unbent(|canvas| {
        for x in [
            12.0, 35.0, 58.0, 130.0, 154.0, 178.0, 202.0, 226.0, 250.0, 272.0,
        ] {
            let (right, low) = (x + 17.0, 5.0 - depth);
            let lug = format!(
                "M {x} 14 L {} {low} L {} {low} L {right} 14 Z",
                x + 2.0,
                right - 2.0
            );
            canvas.panel(&lug, RUBBER);
        }
    });
    canvas.band("M 5 25 L 240 25 L 298 27", Ink(0xb98a4e, 1.0), 4.5);
    canvas.dashes("M 7 25 L 240 25 L 297 27", RUBBER, 1.0, [3.0, 4.0]);
}

/// The height of a dress boot's pattern.
pub(super) fn shaft_top(shoe: &Shoe) -> f32 {
    70.0 + 280.0 * shoe.shaft
}

pub(super) fn dress(shoe: &Shoe, canvas: &mut Canvas) {
    let palette = shoe.palette;
    let top = shaft_top(shoe);
    let calf = ((top - 140.0) / 150.0).clamp(0.0, 1.0);
    let (back, front) = (12.0 - 26.0 * calf, 112.0 + 8.0 * calf);
    let (low, high) = (110.0 + 0.35 * (top - 110.0), 110.0 + 0.65 * (top - 110.0));
    let tip = 30.0 - 14.0 * shoe.point;
    let upper = format!(
        "M 14 4 C -8 22 8 64 15 96 C 19 {low} {} {high} {back} {} C 40 {} 80 {} {front} {top} \
         C {front} {high} 106 {low} 114 108 C 124 78 176 56 220 48 C 250 42 282 {} 295 {tip} \
         C 303 {} 302 4 290 4 Z",
        back - 6.0 * calf,
        top - 6.0,
        top - 12.0,
        top - 9.0,
        tip + 10.0,
        tip - 8.0
    );
    let width = if shoe.heel < 0.4 {
        52.0
    } else {
        8.0 + 36.0 * shoe.bulk
    };
    trim::heel(canvas, palette.body.darker(0.4), width, shoe.gloss);
    let opening = format!(
        "M {back} {} C 30 {} 80 {} {front} {top} L 60 {} Z",
        top - 6.0,
        top + 2.0,
        top + 5.0,
        top - 30.0
    );
    canvas.panel(&opening, LINING.darker(0.45));
    canvas.body(&upper, palette.body, |canvas| {
        let seam = format!("M 58 {top} C 60 {low} 62 100 66 70 C 70 40 84 20 96 4");
        if shoe.shaft < 0.45 && shoe.ornament < 0.45 {
            canvas.panel(
                &format!("M 40 {top} L 46 84 C 48 62 76 62 78 84 L 86 {top} Z"),
                palette.accent.darker(0.35),
            );
        } else {
            canvas.line(&seam, palette.body.darker(0.5), 1.3);
            canvas.stitches("M 128 92 C 104 76 84 78 65 78", palette.body);
            let cuff = format!(
                "M -30 {0} C 30 {1} 80 {1} 130 {2} L 130 {3} L -30 {3} Z",
                top - 26.0,
                top - 34.0,
                top - 20.0,
                top + 9.0
            );
            canvas.panel(&cuff, palette.accent);
        }
        canvas.shine(
            [
                (front - 18.0, top - 36.0),
                (front - 20.0, high - 20.0),
                (90.0, low - 20.0),
                (102.0, 92.0),
            ],
            8.0,
            shoe.gloss,
        );
        canvas.shine(
            [(190.0, 45.0), (226.0, 38.0), (258.0, 36.0), (284.0, tip)],
            7.0,
            shoe.gloss,
        );
        canvas.shine(
            [(22.0, 66.0), (14.0, 50.0), (11.0, 34.0), (20.0, 20.0)],
            6.0,
            shoe.gloss,
        );
        if shoe.ornament > 0.45 {
            canvas.band("M 0 92 C 44 80 90 84 130 102", palette.accent, 10.0);
            trim::buckle(canvas, (56.0, 86.0));
        }
    });
    let cuff = [
        (back + 9.0, top - 18.0),
        (40.0, top - 22.0),
        (76.0, top - 20.0),
        (front - 9.0, top - 13.0),
    ];
    trim::gems(shoe, canvas, cuff, 8);
    canvas.line("M 70 3 L 286 3 L 297 5", RUBBER, 3.5 + 4.0 * shoe.bulk);
}
