//! Horizontal bars, grouped by row, with intervals and marks for chance or a reference.

use super::canvas::{Canvas, Ink, MARGIN, Symbol, WIDTH, fit_labels};
use super::scale::{Scale, Unit};
use super::{Chart, Table};

/// A bar chart before it is drawn.
pub struct Bars {
    title: String,
    row_name: String,
    unit: Unit,
    rows: Vec<String>,
    series: Vec<(String, Vec<Estimate>)>,
    marks: Vec<(String, Vec<Option<f64>>)>,
}

/// A value and perhaps its interval. A value that is not finite is undefined, and is not drawn.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub(super) value: f64,
    pub(super) interval: Option<(f64, f64)>,
}

impl Bars {
    pub fn new(
        title: &str,
        row_name: &str,
        unit: Unit,
        rows: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            title: title.to_owned(),
            row_name: row_name.to_owned(),
            unit,
            rows: rows.into_iter().map(Into::into).collect(),
            series: Vec::new(),
            marks: Vec::new(),
        }
    }

    /// Adds a bar to each row.
    pub fn series(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Estimate>>,
    ) -> Self {
        let values = values
            .into_iter()
            .map(Into::into)
            .chain(std::iter::repeat(f64::NAN.into()));
        self.series
            .push((name.to_owned(), values.take(self.rows.len()).collect()));
        self
    }

    /// Adds a mark to the rows that have a value. The first is a tick, the second a diamond.
    pub fn mark(mut self, name: &str, values: impl IntoIterator<Item = Option<f64>>) -> Self {
        let values = values
            .into_iter()
            .map(|value| value.filter(|value| value.is_finite()));
        let values: Vec<_> = values
            .chain(std::iter::repeat(None))
            .take(self.rows.len())
            .collect();
        if values.iter().any(Option::is_some) {
            self.marks.push((name.to_owned(), values));
        }
        self
    }

    pub fn draw(self) -> Chart {
        let mut canvas = Canvas::new(&self.title, WIDTH);
        let bars = self
            .series
            .iter()
            .enumerate()
            .map(|(index, (name, _))| (name.as_str(), Symbol::Square(Ink::series(index))));
        let marks = self
            .marks
            .iter()
            .enumerate()
            .map(|(index, (name, _))| (name.as_str(), mark_symbol(index)));
        canvas.legend(&bars.chain(marks).collect::<Vec<_>>());

        let (labels, label_width) = fit_labels(&self.rows, 22);
        let span = (MARGIN + label_width + 10.0, WIDTH - 66.0);
        let bar_values = self
            .series
            .iter()
            .flat_map(|(_, values)| values)
            .flat_map(Estimate::extent);
        let mark_values = self
            .marks
            .iter()
            .flat_map(|(_, values)| values)
            .flatten()
            .copied();
        let scale = Scale::around(bar_values.chain(mark_values).chain([0.0]), self.unit);

        let thickness = if self.series.len() > 1 { 13.0 } else { 16.0 };
        let group = thickness * self.series.len() as f64;
        let (top, pitch) = (canvas.height, group + 11.0);
        let bottom = top + pitch * self.rows.len() as f64;
        for (value, label) in scale.ticks() {
            let x = scale.place(value, span);
            canvas.line(&[(x, top), (x, bottom)], Ink::GRID, 1.0, false);
            canvas.text((x, bottom + 11.0), label, Ink::MUTED, "middle");
        }
        for (row, label) in labels.into_iter().enumerate() {
            let middle = top + pitch * (row as f64 + 0.5);
            canvas.text((span.0 - 8.0, middle), label, Ink::TEXT, "end");
            for (index, (name, values)) in self.series.iter().enumerate() {
                let y = middle - group / 2.0 + thickness * (index as f64 + 0.5);
                let estimate = values[row];
                canvas.text(
                    (WIDTH - MARGIN, y),
                    self.unit.write(estimate.value),
                    Ink::MUTED,
                    "end",
                );
                if !estimate.value.is_finite() {
                    continue;
                }
                let (zero, end) = (scale.place(0.0, span), scale.place(estimate.value, span));
                let hint = format!("{}, {name}: {}", self.rows[row], estimate.write(self.unit));
                let corner = (zero.min(end), y - thickness / 2.0 + 0.5);
                canvas.rectangle(
                    corner,
                    ((end - zero).abs(), thickness - 1.0),
                    Ink::series(index),
                    1.0,
                    hint,
                );
                if let Some((low, high)) = estimate.interval {
                    whisker(
                        &mut canvas,
                        scale.place(low, span),
                        scale.place(high, span),
                        y,
                    );
                }
            }
            for (index, (_, values)) in self.marks.iter().enumerate() {
                if let Some(value) = values[row] {
                    canvas.symbol(
                        mark_symbol(index),
                        (scale.place(value, span), middle),
                        group / 2.0 + 3.0,
                    );
                }
            }
        }
        canvas.height = bottom + 22.0;
        let table = self.table();
        Chart::new(self.title, canvas, table)
    }

    fn table(&self) -> Table {
        let names = self
            .series
            .iter()
            .map(|(name, _)| name)
            .chain(self.marks.iter().map(|(name, _)| name));
        let rows = self.rows.iter().enumerate().map(|(row, label)| {
            let bars = self
                .series
                .iter()
                .map(|(_, values)| values[row].write(self.unit));
            let marks = self
                .marks
                .iter()
                .map(|(_, values)| self.unit.write(values[row].unwrap_or(f64::NAN)));
            [label.clone()]
                .into_iter()
                .chain(bars)
                .chain(marks)
                .collect()
        });
        Table {
            head: [&self.row_name].into_iter().chain(names).cloned().collect(),
            rows: rows.collect(),
        }
    }
}

fn mark_symbol(index: usize) -> Symbol {
    if index == 0 {
        Symbol::Tick
    } else {
        Symbol::Diamond
    }
}

fn whisker(canvas: &mut Canvas, low: f64, high: f64, y: f64) {
    let points = [
        (low, y - 3.0),
        (low, y + 3.0),
        (low, y),
        (high, y),
        (high, y - 3.0),
        (high, y + 3.0),
    ];
    canvas.line(&points, Ink::TEXT, 1.2, false);
}

impl Estimate {
    pub fn within(value: f64, low: f64, high: f64) -> Self {
        Self {
            value,
            interval: (low.is_finite() && high.is_finite()).then_some((low, high)),
        }
    }

    pub fn maybe_within(value: Option<f64>, low: Option<f64>, high: Option<f64>) -> Self {
        let [value, low, high] = [value, low, high].map(|figure| figure.unwrap_or(f64::NAN));
        Self::within(value, low, high)
    }

    pub(super) fn extent(&self) -> [f64; 3] {
        let (low, high) = self.interval.unwrap_or((self.value, self.value));
        [self.value, low, high]
    }

    pub(super) fn write(&self, unit: Unit) -> String {
        match self.interval {
            Some((low, high)) => format!(
                "{} ({} to {})",
                unit.write(self.value),
                unit.write(low),
                unit.write(high)
            ),
            None => unit.write(self.value),
        }
    }
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self {
            value,
            interval: None,
        }
    }
}

impl From<Option<f64>> for Estimate {
    fn from(value: Option<f64>) -> Self {
        value.unwrap_or(f64::NAN).into()
    }
}
