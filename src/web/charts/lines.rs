//! Lines over a numeric axis, with a band where the points have intervals.

use super::bars::Estimate;
use super::canvas::{Canvas, Ink, MARGIN, Symbol, WIDTH, fit_labels};
use super::scale::{Scale, Unit};
use super::{Chart, Table};

const PLOT_HEIGHT: f64 = 210.0;
/// With more points than this, marking each one only thickens the line.
const MOST_MARKED_POINTS: usize = 12;

/// A line chart before it is drawn.
pub struct Lines {
    title: String,
    x: (String, Unit),
    y: (String, Unit),
    series: Vec<Series>,
}

struct Series {
    name: String,
    points: Vec<Point>,
    dashed: bool,
}

#[derive(Clone, Copy)]
pub struct Point {
    x: f64,
    y: Estimate,
}

impl Point {
    pub fn new(x: f64, y: impl Into<Estimate>) -> Self {
        Self { x, y: y.into() }
    }
}

impl Lines {
    /// Each axis is its name and its unit.
    pub fn new(title: &str, x: (&str, Unit), y: (&str, Unit)) -> Self {
        Self {
            title: title.to_owned(),
            x: (x.0.to_owned(), x.1),
            y: (y.0.to_owned(), y.1),
            series: Vec::new(),
        }
    }

    pub fn series(self, name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        self.add(name, points, false)
    }

    /// A dashed line, for a baseline or a target.
    pub fn reference(self, name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        self.add(name, points, true)
    }

    fn add(mut self, name: &str, points: impl IntoIterator<Item = Point>, dashed: bool) -> Self {
        let points = points
            .into_iter()
            .filter(|point| point.x.is_finite() && point.y.value.is_finite());
        self.series.push(Series {
            name: name.to_owned(),
            points: points.collect(),
            dashed,
        });
        self
    }

    pub fn draw(self) -> Chart {
        let mut canvas = Canvas::new(&self.title, WIDTH);
        let legend = self.series.iter().enumerate().map(|(index, series)| {
            (
                series.name.as_str(),
                Symbol::Stroke {
                    ink: Ink::series(index),
                    dashed: series.dashed,
                },
            )
        });
        canvas.legend(&legend.collect::<Vec<_>>());

        let points = || self.series.iter().flat_map(|series| &series.points);
        let xs = Scale::around(points().map(|point| point.x), self.x.1);
        let ys = Scale::around(
            points().flat_map(|point| point.y.extent()).chain([0.0]),
            self.y.1,
        );
        let (_, tick_width) =
            fit_labels(&ys.ticks().map(|(_, label)| label).collect::<Vec<_>>(), 12);
        let across = (MARGIN + 32.0 + tick_width, WIDTH - 30.0);
        let up = (canvas.height + 6.0 + PLOT_HEIGHT, canvas.height + 6.0);
        for (value, label) in ys.ticks() {
            let y = ys.place(value, up);
            canvas.line(&[(across.0, y), (across.1, y)], Ink::GRID, 1.0, false);
            canvas.text((across.0 - 7.0, y), label, Ink::MUTED, "end");
        }
        for (value, label) in xs.ticks() {
            canvas.text(
                (xs.place(value, across), up.0 + 14.0),
                label,
                Ink::MUTED,
                "middle",
            );
        }
        canvas.text(
            ((across.0 + across.1) / 2.0, up.0 + 33.0),
            self.x.0.clone(),
            Ink::MUTED,
            "middle",
        );
        canvas.turned_text(
            (MARGIN + 5.0, (up.0 + up.1) / 2.0),
            self.y.0.clone(),
            Ink::MUTED,
            "middle",
            -90,
        );

        // The first series is the one that matters most, so it goes on top.
        for (index, series) in self.series.iter().enumerate().rev() {
            series.draw(&mut canvas, Ink::series(index), |x, y| {
                (xs.place(x, across), ys.place(y, up))
            });
        }
        canvas.height = up.0 + 44.0;
        let table = self.table();
        Chart::new(self.title, canvas, table)
    }

    fn table(&self) -> Table {
        let mut xs: Vec<f64> = self
            .series
            .iter()
            .flat_map(|series| &series.points)
            .map(|point| point.x)
            .collect();
        xs.sort_by(f64::total_cmp);
        xs.dedup();
        let rows = xs.into_iter().map(|x| {
            let cells = self.series.iter().map(|series| {
                let point = series.points.iter().find(|point| point.x == x);
                point
                    .map_or(f64::NAN.into(), |point| point.y)
                    .write(self.y.1)
            });
            [self.x.1.write(x)].into_iter().chain(cells).collect()
        });
        let names = self.series.iter().map(|series| &series.name);
        Table {
            head: [&self.x.0].into_iter().chain(names).cloned().collect(),
            rows: rows.collect(),
        }
    }
}

impl Series {
    fn draw(&self, canvas: &mut Canvas, ink: Ink, place: impl Fn(f64, f64) -> (f64, f64)) {
        let banded = || {
            self.points
                .iter()
                .filter_map(|point| Some((point.x, point.y.interval?)))
        };
        let lows = banded().map(|(x, (low, _))| place(x, low));
        let band: Vec<_> = lows
            .chain(banded().rev().map(|(x, (_, high))| place(x, high)))
            .collect();
        // Many baselines' bands would hide the lines. The table has their intervals.
        if !band.is_empty() && !self.dashed {
            canvas.area(&band, ink, 0.15);
        }
        let line: Vec<_> = self
            .points
            .iter()
            .map(|point| place(point.x, point.y.value))
            .collect();
        canvas.line(&line, ink, if self.dashed { 1.7 } else { 2.4 }, self.dashed);
        if line.len() <= MOST_MARKED_POINTS && !self.dashed {
            for point in line {
                canvas.symbol(Symbol::Square(ink), point, 3.0);
            }
        }
    }
}
