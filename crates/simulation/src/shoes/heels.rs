//! Pumps, ballet flats and strappy sandals.

use super::canvas::Canvas;
use super::palette::{LINING, RUBBER, WHITE};
use super::{Shoe, Style, trim};

pub(super) fn pump(shoe: &Shoe, canvas: &mut Canvas) {
    let palette = shoe.palette;
    let tip = 26.0 - 16.0 * shoe.point;
    let upper = format!(
        "M 16 4 C -4 12 -3 44 10 68 C 50 56 108 36 166 33 C 192 32 206 38 214 48 \
         C 244 40 278 {} 296 {tip} C 304 {} 302 4 288 4 Z",
        tip + 12.0,
        tip - 7.0
    );
    let width = if shoe.style == Style::Flat {
        56.0
    } else {
        6.0 + 30.0 * shoe.bulk.powi(3)
    };
    trim::heel(canvas, palette.body.darker(0.08), width, shoe.gloss);
    canvas.panel(
        "M 10 68 C 56 68 116 54 168 48 C 190 46 204 47 214 48 L 200 20 L 20 30 Z",
        LINING,
    );
    canvas.body(&upper, palette.body, |canvas| {
        if shoe.ornament > 0.25 && shoe.ornament < 0.5 {
            canvas.panel(
                "M 256 50 C 246 34 244 18 248 0 L 310 0 L 310 50 Z",
                palette.accent,
            );
        }
        canvas.line(
            "M 10 68 C 50 56 108 36 166 33 C 192 32 206 38 214 48",
            palette.accent,
            4.5,
        );
        canvas.shine(
            [
                (214.0, 36.0),
                (238.0, 34.0),
                (262.0, 26.0),
                (284.0, tip + 1.0),
            ],
            7.0,
            shoe.gloss,
        );
        canvas.shine(
            [(17.0, 56.0), (10.0, 44.0), (10.0, 30.0), (19.0, 18.0)],
            6.0,
            shoe.gloss,
        );
        canvas.shine(
            [(44.0, 42.0), (76.0, 34.0), (112.0, 24.0), (160.0, 22.0)],
            5.0,
            shoe.gloss,
        );
    });
    canvas.line("M 70 3 L 286 3 L 296 5", RUBBER.lighter(0.1), 3.4);
    trim::gems(
        shoe,
        canvas,
        [(18.0, 58.0), (56.0, 47.0), (110.0, 28.0), (186.0, 26.0)],
        13,
    );
    if shoe.ornament > 0.5 {
        trim::bow(canvas, (222.0, 46.0), palette.accent);
    }
}

pub(super) fn sandal(shoe: &Shoe, canvas: &mut Canvas) {
    let palette = shoe.palette;
    let (strap, far) = (palette.body, palette.body.darker(0.35));
    trim::heel(
        canvas,
        strap.darker(0.08),
        6.0 + 30.0 * shoe.bulk.powi(2),
        shoe.gloss,
    );
    canvas.band("M 20 108 C 40 122 78 122 94 106", far, 6.0);
    canvas.band("M 232 48 C 244 44 250 30 252 16", far, 9.0);
    canvas.panel(
        "M 8 12 C 10 22 40 22 70 20 L 240 19 C 272 19 292 16 298 9 L 150 6 Z",
        LINING,
    );
    canvas.panel("M 7 15 C 30 11 60 11 90 11 L 250 10 L 298 10 C 301 5 296 1 286 1 L 70 2 L 16 4 C 9 6 6 10 7 15 Z", strap);
    canvas.body(
        "M 8 14 C -3 40 12 72 16 110 L 32 106 C 32 74 40 40 66 11 C 44 11 24 11 8 14 Z",
        strap,
        |canvas| {
            canvas.shine(
                [(21.0, 78.0), (16.0, 58.0), (10.0, 40.0), (18.0, 22.0)],
                6.0,
                shoe.gloss,
            );
        },
    );
    if shoe.ornament > 0.35 {
        canvas.band("M 150 11 C 160 34 176 50 192 58", palette.accent, 6.0);
        canvas.band("M 206 11 C 196 36 178 56 160 68", palette.accent, 6.0);
        canvas.band("M 92 102 C 118 84 172 58 226 46", strap, 5.0);
    }
    canvas.body(
        "M 206 10 C 208 28 212 42 220 51 L 244 44 C 238 34 236 22 236 10 Z",
        strap,
        |canvas| {
            canvas.shine(
                [(226.0, 45.0), (222.0, 36.0), (219.0, 26.0), (219.0, 15.0)],
                5.0,
                shoe.gloss,
            );
        },
    );
    canvas.band("M 18 106 C 40 96 76 96 94 105", strap, 8.0);
    canvas.line(
        "M 58 101 C 68 101 78 102 86 104",
        WHITE.faded(shoe.gloss - 0.2),
        1.8,
    );
    trim::buckle(canvas, (44.0, 99.0));
    trim::gems(
        shoe,
        canvas,
        [(92.0, 102.0), (118.0, 84.0), (172.0, 58.0), (226.0, 46.0)],
        10,
    );
}
