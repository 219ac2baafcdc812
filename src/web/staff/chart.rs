//! Where the bars of an error rate by decade go. `accuracy_parts.html` draws them.

use crate::eval::{Group, Measure, figure};

const WIDTH: f64 = 460.0;
/// The plot's edges, with room outside them for the labels.
const LEFT: f64 = 38.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 200.0;
const WIDEST_BAR: f64 = 34.0;
const MOST_LABELS: usize = 10;

pub struct Chart {
    pub measure: Measure,
    /// Heights of grid lines, and places of decades.
    pub ticks: Vec<(f64, String)>,
    pub labels: Vec<(f64, String)>,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub system: usize,
    pub description: String,
    /// SVG paths of the bar and of its interval.
    pub outline: String,
    pub whisker: String,
}

impl Chart {
    pub fn new(decades: &[Group], measure: Measure) -> Self {
        let rates = decades.iter().flat_map(Group::scores).map(|score| score.rate(&measure));
        let highest = rates
            .filter_map(|(rate, interval)| interval.map(|i| i.high).or(rate))
            .fold(1.0, f64::max);
        let steps = (0..).flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10_f64.powi(power)));
        let step = steps.take(30).find(|step| highest / step <= 5.0).unwrap_or(highest);
        let lines = (highest / step).ceil();
        let y = |rate: f64| BOTTOM - (BOTTOM - TOP) * rate / (lines * step);
        let ticks = (0..=lines as u32)
            .map(|line| f64::from(line) * step)
            .map(|rate| (y(rate).round(), format!("{rate}%")));

        let mut chart =
            Self { measure, ticks: ticks.collect(), labels: Vec::new(), bars: Vec::new() };
        let slot = (WIDTH - LEFT) / decades.len() as f64;
        for (at, decade) in decades.iter().enumerate() {
            let (middle, systems) =
                (LEFT + slot * (at as f64 + 0.5), decade.scores().count() as f64);
            if at % decades.len().div_ceil(MOST_LABELS) == 0 {
                chart.labels.push((
                    middle.round(),
                    decade.decade.map_or("none".into(), |_| decade.name.clone()),
                ));
            }
            let width = (0.7 * slot / systems).min(WIDEST_BAR);
            for (system, score) in decade.scores().enumerate() {
                let (Some(rate), interval) = score.rate(&measure) else { continue };
                let x = middle + width * (system as f64 + 0.5 - systems / 2.0);
                let whisker =
                    |low, high| format!("M{:.1} {low:.1}h6m-3 0V{high:.1}m-3 0h6", x - 3.0);
                chart.bars.push(Bar {
                    system,
                    description: format!("{}: {}%", decade.name, figure(&Some(rate))),
                    outline: format!(
                        "M{:.1} {BOTTOM}V{:.1}h{:.1}V{BOTTOM}z",
                        x - width / 2.0 + 0.5,
                        y(rate).min(BOTTOM - 1.0),
                        width - 1.0
                    ),
                    whisker: interval.map_or(String::new(), |i| whisker(y(i.low), y(i.high))),
                });
            }
        }
        chart
    }
}
