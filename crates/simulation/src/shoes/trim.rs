//! Parts that several styles share: heels, laces and ornaments.

use super::Shoe;
use super::canvas::Canvas;
use super::last::{Point, along};
use super::palette::{GOLD, Ink, RUBBER, WHITE};

/// A heel from the seat to the ground, `width` wide at its tip.
pub(super) fn heel(canvas: &mut Canvas, ink: Ink, width: f32, gloss: f32) {
    let (back, front) = (canvas.last.bend((7.0, 14.0)), canvas.last.bend((74.0, 8.0)));
    let ((bx, by), (fx, fy)) = (back, front);
    let left = bx + (15.0 - 0.2 * width) * (by / 90.0).min(1.0);
    let right = left + width;
    let (waist, breast) = (by * 0.62, fy * 0.95);
    canvas.unbent(|canvas| {
        let down = format!(
            "M {bx} {by} C {} {} {left} {waist} {left} 0",
            bx + 4.0,
            by * 0.85
        );
        let up = format!(
            "L {right} 0 C {right} {} {} {breast} {fx} {fy} Z",
            fy * 0.6,
            right - 3.0
        );
        canvas.panel(&format!("{down} {up}"), ink);
        canvas.panel(
            &format!("M {left} 0 L {right} 0 L {right} 4 L {left} 4 Z"),
            RUBBER,
        );
        let streak = format!("M {} {} L {} 9", left + 2.0, by * 0.62, left + 2.5);
        canvas.line(
            &streak,
            WHITE.faded((gloss - 0.3) * (by / 60.0 - 0.5).clamp(0.0, 1.0)),
            1.6,
        );
    });
}

/// Laces from eyelets on the curve `row` up over the instep.
pub(super) fn laces(canvas: &mut Canvas, row: [Point; 4], count: usize, lace: Ink, width: f32) {
    for eyelet in 0..count {
        let t = eyelet as f32 / (count - 1) as f32;
        let (x, y) = along(row, t);
        let (ahead, behind) = (along(row, t + 0.01), along(row, t - 0.01));
        let (dx, dy) = (ahead.0 - behind.0, ahead.1 - behind.1);
        let reach = (6.0 + 2.2 * width) / dx.hypot(dy);
        canvas.dot((x, y), width * 1.05, WHITE.darker(0.25));
        canvas.dot((x, y), width * 0.7, RUBBER);
        let (to_x, to_y) = (x + reach * (0.25 * dx - dy), y + reach * (dx + 0.25 * dy));
        canvas.band(&format!("M {x} {y} L {to_x} {to_y}"), lace, width);
    }
}

/// The two loops of a tied lace.
pub(super) fn knot(canvas: &mut Canvas, at: Point, lace: Ink, width: f32) {
    let (x, y) = canvas.last.bend(at);
    canvas.unbent(|canvas| {
        for [a, b, c, d] in [[8.0, 26.0, 34.0, 14.0], [34.0, 8.0, 34.0, -16.0]] {
            let turn = format!(
                "M {x} {y} C {} {} {} {} {x} {y}",
                x + a,
                y + b,
                x + c,
                y + d
            );
            canvas.band(&turn, lace, width);
        }
    });
}

pub(super) fn bow(canvas: &mut Canvas, at: Point, ink: Ink) {
    let (x, y) = canvas.last.bend(at);
    canvas.unbent(|canvas| {
        for [a, b, c, d] in [[-18.0, 36.0, -40.0, 0.0], [34.0, 24.0, 36.0, -18.0]] {
            canvas.panel(
                &format!(
                    "M {x} {y} C {} {} {} {} {x} {y} Z",
                    x + a,
                    y + b,
                    x + c,
                    y + d
                ),
                ink,
            );
        }
    });
    gem(canvas, at, 4.5);
}

pub(super) fn gem(canvas: &mut Canvas, (x, y): Point, radius: f32) {
    canvas.dot((x, y), radius, GOLD.darker(0.35));
    canvas.dot((x, y), radius * 0.8, GOLD);
    canvas.dot((x - radius * 0.25, y + radius * 0.25), radius * 0.35, WHITE);
}

/// A row of gems along a curve, on the most ornate shoes only.
pub(super) fn gems(shoe: &Shoe, canvas: &mut Canvas, row: [Point; 4], count: usize) {
    if shoe.ornament > 0.72 {
        (0..count).for_each(|at| gem(canvas, along(row, at as f32 / (count - 1) as f32), 3.2));
    }
}

pub(super) fn buckle(canvas: &mut Canvas, (x, y): Point) {
    let (left, right, low, high) = (x - 6.0, x + 6.0, y - 7.0, y + 7.0);
    let frame = format!("M {left} {low} L {right} {low} L {right} {high} L {left} {high} Z");
    canvas.band(&frame, GOLD, 2.0);
    canvas.line(&format!("M {left} {y} L {} {y}", x + 2.0), GOLD, 1.6);
}
