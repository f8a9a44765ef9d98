//! The few shapes that every chart is made of.

use askama::Template;

/// Narrow enough that its text is still legible when a phone scales it down.
pub const WIDTH: f64 = 480.0;
pub const MARGIN: f64 = 8.0;
/// An upper estimate for the labels' font, since the server cannot measure text.
const CHARACTER_WIDTH: f64 = 6.8;

/// A chart being drawn.
#[derive(Template)]
#[template(path = "charts/canvas.html")]
pub struct Canvas {
    title: String,
    pub width: f64,
    /// Grows as rows are added.
    pub height: f64,
    shapes: Vec<Shape>,
}

pub enum Shape {
    Box {
        x: f64,
        y: f64,
        width: f64,
        height: f64,
        ink: Ink,
        opacity: f64,
        hint: String,
    },
    Line {
        points: String,
        ink: Ink,
        width: f64,
        dashed: bool,
    },
    Area {
        points: String,
        ink: Ink,
        opacity: f64,
    },
    Text {
        x: f64,
        y: f64,
        text: String,
        ink: Ink,
        anchor: &'static str,
        turn: i32,
    },
}

/// A colour for a saved file, and the class by which a page's theme replaces it.
#[derive(Clone, Copy)]
pub struct Ink {
    class: &'static str,
    colour: &'static str,
}

impl Ink {
    pub const TEXT: Self = Self {
        class: "ink-text",
        colour: "#1d2330",
    };
    pub const MUTED: Self = Self {
        class: "ink-muted",
        colour: "#596273",
    };
    pub const GRID: Self = Self {
        class: "ink-grid",
        colour: "#e2e5ea",
    };
    pub const PAPER: Self = Self {
        class: "ink-paper",
        colour: "#ffffff",
    };
    const SERIES: [Self; 8] = [
        Self {
            class: "ink-1",
            colour: "#3d5bd0",
        },
        Self {
            class: "ink-2",
            colour: "#d9822b",
        },
        Self {
            class: "ink-3",
            colour: "#17937b",
        },
        Self {
            class: "ink-4",
            colour: "#c2508f",
        },
        Self {
            class: "ink-5",
            colour: "#4aa5d8",
        },
        Self {
            class: "ink-6",
            colour: "#8a6a3b",
        },
        Self {
            class: "ink-7",
            colour: "#8560c9",
        },
        Self {
            class: "ink-8",
            colour: "#7c8594",
        },
    ];

    pub fn series(index: usize) -> Self {
        Self::SERIES[index % Self::SERIES.len()]
    }
}

/// How a series is drawn, in the legend and where it is a single point.
#[derive(Clone, Copy)]
pub enum Symbol {
    Square(Ink),
    Stroke { ink: Ink, dashed: bool },
    Tick,
    Diamond,
}

impl Canvas {
    /// An empty picture under its title.
    pub fn new(title: &str, width: f64) -> Self {
        Self {
            title: title.to_owned(),
            width,
            height: 30.0,
            shapes: Vec::new(),
        }
    }

    /// Adds the series' names below what is drawn so far, wrapping as needed. A lone series that
    /// is named like the chart needs none.
    pub fn legend(&mut self, entries: &[(&str, Symbol)]) {
        if matches!(entries, [(only, _)] if *only == self.title) {
            return;
        }
        let mut x = MARGIN;
        for &(name, symbol) in entries {
            let name = shorten(name, 40);
            let width = text_width(&name) + 32.0;
            if x > MARGIN && x + width > self.width {
                x = MARGIN;
                self.height += 19.0;
            }
            let y = self.height + 8.0;
            self.symbol(symbol, (x + 8.0, y), 6.0);
            self.text((x + 21.0, y), name, Ink::MUTED, "start");
            x += width;
        }
        self.height += 26.0;
    }

    pub fn symbol(&mut self, symbol: Symbol, (x, y): (f64, f64), reach: f64) {
        match symbol {
            Symbol::Square(ink) => {
                self.rectangle(
                    (x - reach, y - reach),
                    (2.0 * reach, 2.0 * reach),
                    ink,
                    1.0,
                    String::new(),
                );
            }
            Symbol::Stroke { ink, dashed } => {
                self.line(&[(x - 8.0, y), (x + 8.0, y)], ink, 2.2, dashed)
            }
            Symbol::Tick => self.line(&[(x, y - reach), (x, y + reach)], Ink::TEXT, 2.2, false),
            Symbol::Diamond => {
                // The pale rim keeps it visible on top of a bar.
                for (r, ink) in [(7.0, Ink::PAPER), (5.2, Ink::series(1))] {
                    self.area(&[(x - r, y), (x, y - r), (x + r, y), (x, y + r)], ink, 1.0);
                }
            }
        }
    }

    pub fn rectangle(
        &mut self,
        (x, y): (f64, f64),
        (width, height): (f64, f64),
        ink: Ink,
        opacity: f64,
        hint: String,
    ) {
        self.shapes.push(Shape::Box {
            x,
            y,
            width,
            height,
            ink,
            opacity,
            hint,
        });
    }

    pub fn line(&mut self, points: &[(f64, f64)], ink: Ink, width: f64, dashed: bool) {
        self.shapes.push(Shape::Line {
            points: list(points),
            ink,
            width,
            dashed,
        });
    }

    pub fn area(&mut self, points: &[(f64, f64)], ink: Ink, opacity: f64) {
        self.shapes.push(Shape::Area {
            points: list(points),
            ink,
            opacity,
        });
    }

    /// Text centred vertically on the point.
    pub fn text(&mut self, at: (f64, f64), text: String, ink: Ink, anchor: &'static str) {
        self.turned_text(at, text, ink, anchor, 0);
    }

    pub fn turned_text(
        &mut self,
        (x, y): (f64, f64),
        text: String,
        ink: Ink,
        anchor: &'static str,
        turn: i32,
    ) {
        self.shapes.push(Shape::Text {
            x,
            y,
            text,
            ink,
            anchor,
            turn,
        });
    }
}

fn list(points: &[(f64, f64)]) -> String {
    let points: Vec<_> = points
        .iter()
        .map(|(x, y)| format!("{x:.1},{y:.1}"))
        .collect();
    points.join(" ")
}

fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// Labels cut to fit beside a plot, and the room that the longest needs. The table has them whole.
pub fn fit_labels(labels: &[String], most_characters: usize) -> (Vec<String>, f64) {
    let short: Vec<_> = labels
        .iter()
        .map(|label| shorten(label, most_characters))
        .collect();
    let width = short
        .iter()
        .map(|label| text_width(label))
        .fold(0.0, f64::max);
    (short, width)
}

fn shorten(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    text.chars().take(most - 1).chain(['…']).collect()
}
