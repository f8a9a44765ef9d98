//! Axes: round tick values, and how a value is written.

use chrono::DateTime;

use crate::web::format;

/// What a chart's values are.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// Between 0 and 1, shown as a percentage.
    Share,
    Count,
    Decimal,
    /// Seconds since 1970, shown in UTC.
    Time,
}

impl Unit {
    pub(super) fn write(self, value: f64) -> String {
        match self {
            Self::Share => format::share(value),
            Self::Count => format::count(value),
            Self::Decimal => format::decimal(value),
            Self::Time => clock(value, "%Y-%m-%d %H:%M:%S"),
        }
    }
}

/// A range of values with round ticks.
pub struct Scale {
    low: f64,
    high: f64,
    step: f64,
    unit: Unit,
}

const TICKS: f64 = 5.0;
const DAY: f64 = 86_400.0;
const TIME_STEPS: [f64; 11] = [
    1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 1800.0, 3600.0, 10_800.0, 21_600.0, 43_200.0,
];

impl Scale {
    /// The smallest range between round values that holds every finite value.
    pub fn around(values: impl IntoIterator<Item = f64>, unit: Unit) -> Self {
        let (low, high) = values
            .into_iter()
            .filter(|value| value.is_finite())
            .fold(None, |range, value| {
                let (low, high) = range.unwrap_or((value, value));
                Some((value.min(low), value.max(high)))
            })
            .unwrap_or((0.0, 1.0));
        let high = if high > low { high } else { low + 1.0 };
        let rough = (high - low) / TICKS;
        let step = match unit {
            Unit::Time => TIME_STEPS
                .into_iter()
                .find(|&step| step >= rough)
                .unwrap_or_else(|| round_step(rough / DAY).max(1.0) * DAY),
            Unit::Count => round_step(rough).max(1.0),
            Unit::Share | Unit::Decimal => round_step(rough),
        };
        Self {
            low: (low / step + 1e-9).floor() * step,
            high: (high / step - 1e-9).ceil() * step,
            step,
            unit,
        }
    }

    /// Where a value lies between two coordinates.
    pub fn place(&self, value: f64, (from, to): (f64, f64)) -> f64 {
        from + (value - self.low) / (self.high - self.low) * (to - from)
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let steps = ((self.high - self.low) / self.step).round() as usize;
        (0..=steps).map(|index| {
            let value = self.low + index as f64 * self.step;
            (value, self.label(value))
        })
    }

    fn label(&self, value: f64) -> String {
        // Adding zero turns a negative zero into a plain one.
        let trim = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
        match self.unit {
            Unit::Share => format!("{}%", trim(value * 100.0)),
            Unit::Decimal => trim(value).to_string(),
            Unit::Count => format::count(value),
            Unit::Time if self.step >= DAY => clock(value, "%-d %b"),
            Unit::Time if self.step >= 21_600.0 => clock(value, "%a %H:%M"),
            Unit::Time if self.step >= 60.0 => clock(value, "%H:%M"),
            Unit::Time => clock(value, "%H:%M:%S"),
        }
    }
}

/// The next of 1, 2, 5, 10, 20, … at any magnitude.
fn round_step(rough: f64) -> f64 {
    let magnitude = 10f64.powf(rough.log10().floor());
    let factor = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|factor| factor * magnitude >= rough * (1.0 - 1e-9));
    factor.unwrap_or(10.0) * magnitude
}

fn clock(seconds: f64, pattern: &str) -> String {
    DateTime::from_timestamp(seconds as i64, 0)
        .map_or_else(String::new, |time| time.format(pattern).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], unit: Unit) -> Vec<String> {
        Scale::around(values.iter().copied(), unit)
            .ticks()
            .map(|(_, label)| label)
            .collect()
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(
            labels(&[0.0, 0.77], Unit::Share),
            ["0%", "20%", "40%", "60%", "80%"]
        );
        assert_eq!(
            labels(&[-0.03, 0.3], Unit::Decimal),
            ["-0.1", "0", "0.1", "0.2", "0.3"]
        );
        assert_eq!(labels(&[0.0, 2.0], Unit::Count), ["0", "1", "2"]);
        assert_eq!(
            labels(&[30.0, 800.0], Unit::Time),
            ["00:00", "00:05", "00:10", "00:15"]
        );
    }
}
