//! A square matrix as shaded cells.

use super::canvas::{Canvas, Ink, MARGIN, WIDTH, fit_labels};
use super::scale::Unit;
use super::{Chart, Table};

/// A cell any smaller leaves no room for its row's label.
const SMALLEST_CELL: f64 = 15.0;
const SMALLEST_CELL_WITH_TEXT: f64 = 27.0;
/// Cells stay pale enough for the theme's own text to be read on them.
const DARKEST: f64 = 0.62;

/// A heat map before it is drawn. Rows and columns have the same labels.
pub struct Heat {
    title: String,
    row_name: String,
    column_name: String,
    unit: Unit,
    labels: Vec<String>,
    cells: Vec<Vec<Option<f64>>>,
}

impl Heat {
    pub fn new(
        title: &str,
        (row_name, column_name): (&str, &str),
        unit: Unit,
        labels: Vec<String>,
        cells: Vec<Vec<Option<f64>>>,
    ) -> Self {
        Self {
            title: title.to_owned(),
            row_name: row_name.to_owned(),
            column_name: column_name.to_owned(),
            unit,
            labels,
            cells,
        }
    }

    pub fn draw(self) -> Chart {
        let (labels, label_width) = fit_labels(&self.labels, 14);
        let count = labels.len().max(1) as f64;
        let left = MARGIN + 26.0 + label_width;
        let side = ((WIDTH - MARGIN - left) / count).max(SMALLEST_CELL);
        let tall = side.min(30.0);
        let mut canvas = Canvas::new(&self.title, left + side * count + MARGIN);
        let (top, bottom) = (canvas.height + 4.0, canvas.height + 4.0 + tall * count);
        let defined = |cell: &Option<f64>| cell.filter(|value| value.is_finite());
        let largest = self
            .cells
            .iter()
            .flatten()
            .filter_map(defined)
            .fold(f64::MIN_POSITIVE, f64::max);

        for (row, (label, cells)) in labels.into_iter().zip(&self.cells).enumerate() {
            let y = top + tall * row as f64;
            canvas.text(
                (left - 6.0, y + tall / 2.0),
                label.clone(),
                Ink::TEXT,
                "end",
            );
            canvas.turned_text(
                (left + side * (row as f64 + 0.5), bottom + 8.0),
                label,
                Ink::TEXT,
                "end",
                -45,
            );
            for (column, (cell, other)) in cells.iter().zip(&self.labels).enumerate() {
                let Some(value) = defined(cell) else { continue };
                let x = left + side * column as f64;
                let hint = format!("{}, {other}: {}", self.labels[row], self.unit.write(value));
                let shade = 0.04 + (DARKEST - 0.04) * (value / largest).max(0.0);
                canvas.rectangle(
                    (x, y),
                    (side - 1.5, tall - 1.5),
                    Ink::series(0),
                    shade,
                    hint,
                );
                if side >= SMALLEST_CELL_WITH_TEXT && value != 0.0 {
                    canvas.text(
                        (x + side / 2.0 - 0.7, y + tall / 2.0),
                        self.brief(value),
                        Ink::TEXT,
                        "middle",
                    );
                }
            }
        }
        canvas.height = bottom + label_width * 0.71 + 36.0;
        canvas.turned_text(
            (MARGIN + 5.0, (top + bottom) / 2.0),
            self.row_name.clone(),
            Ink::MUTED,
            "middle",
            -90,
        );
        canvas.text(
            (left + side * count / 2.0, canvas.height - 12.0),
            self.column_name.clone(),
            Ink::MUTED,
            "middle",
        );

        let rows = self.labels.iter().zip(&self.cells).map(|(label, cells)| {
            let cells = cells
                .iter()
                .map(|cell| self.unit.write(cell.unwrap_or(f64::NAN)));
            [label.clone()].into_iter().chain(cells).collect()
        });
        let head = [&self.row_name]
            .into_iter()
            .chain(&self.labels)
            .cloned()
            .collect();
        let table = Table {
            head,
            rows: rows.collect(),
        };
        Chart::new(self.title, canvas, table)
    }

    /// A value in the three or four characters that fit a cell.
    fn brief(&self, value: f64) -> String {
        match self.unit {
            Unit::Share => format!("{:.0}", value * 100.0),
            Unit::Decimal => format!("{value:.1}"),
            Unit::Count | Unit::Time => format!("{value:.0}"),
        }
    }
}
