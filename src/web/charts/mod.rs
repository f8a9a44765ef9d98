//! Charts, drawn on the server as SVG.
//!
//! Invariant: a chart's picture and its table come from the same values, and the picture stands
//! alone. It carries its own title, legend and colours, so the element can be saved as a file.

mod bars;
mod canvas;
mod heat;
mod lines;
mod scale;

use askama::Template;
pub use bars::{Bars, Estimate};
use canvas::Canvas;
pub use heat::Heat;
pub use lines::{Lines, Point};
pub use scale::Unit;

/// A finished chart. Write `{{ chart|safe }}` in a page: its own template escapes every label.
#[derive(Template)]
#[template(path = "charts/figure.html")]
pub struct Chart {
    title: String,
    note: String,
    canvas: Canvas,
    table: Table,
}

/// A chart's numbers. The first cell of each row names it.
struct Table {
    head: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Chart {
    fn new(title: String, canvas: Canvas, table: Table) -> Self {
        Self {
            title,
            note: String::new(),
            canvas,
            table,
        }
    }

    /// Adds a sentence under the picture on how to read it.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.note = note.into();
        self
    }

    /// The picture as a file of its own.
    pub fn svg(&self) -> String {
        self.canvas.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARKUP: &str = "<script>\"&";

    fn charts(label: &str, value: f64) -> [Chart; 3] {
        [
            Bars::new(label, label, Unit::Share, [label])
                .series(label, [Estimate::within(value, value, value)])
                .mark(label, [Some(value)])
                .draw(),
            Lines::new(label, (label, Unit::Count), (label, Unit::Share))
                .series(label, [Point::new(1.0, value)])
                .draw(),
            Heat::new(
                label,
                (label, label),
                Unit::Share,
                vec![label.into()],
                vec![vec![Some(value)]],
            )
            .draw(),
        ]
    }

    #[test]
    fn markup_in_a_label_stays_text() {
        for chart in charts(MARKUP, 0.5) {
            let html = chart.note(MARKUP).to_string();
            assert!(!html.contains("<script"), "{html}");
            assert!(html.contains("&#60;script&#62;"), "{html}");
        }
    }

    #[test]
    fn the_table_repeats_the_pictures_numbers() {
        for chart in charts("tall", 0.625) {
            assert!(chart.table.rows[0][1].starts_with("62.5%"));
            assert!(chart.svg().starts_with("<svg"));
        }
    }

    #[test]
    fn undefined_values_draw_no_broken_shape() {
        for value in [f64::NAN, f64::INFINITY, 0.0, -0.2] {
            for chart in charts("tall", value) {
                let html = chart.to_string();
                for broken in ["NaN", "inf", "width=\"-"] {
                    assert!(!html.contains(broken), "{html}");
                }
            }
        }
    }
}
