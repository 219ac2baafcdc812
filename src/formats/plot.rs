//! Line charts as SVG.

use askama::filters::{Html, escape};

const WIDTH: f64 = 720.0;
const LEFT: f64 = 76.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 340.0;
const LEGEND: f64 = BOTTOM + 66.0;
const LEGEND_ROW: f64 = 20.0;
/// Okabe and Ito's colours, which stay distinct for colour-blind readers. Dashes do so in print.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000"];
const DASHES: [&str; 5] = ["none", "8 4", "2 3", "10 3 2 3", "5 7"];

pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
}

pub struct Series {
    pub name: String,
    /// Those that are not finite are left out.
    pub points: Vec<(f64, f64)>,
}

/// One image of the charts, each below the last. It can stand alone or go inside a page.
pub fn svg(charts: &[Chart]) -> String {
    let (mut body, mut height) = (String::new(), 0.0);
    for chart in charts {
        body += &format!("<g transform=\"translate(0 {height})\">\n{}</g>\n", chart.draw());
        height += LEGEND + LEGEND_ROW * chart.series.len() as f64;
    }
    let titles: Vec<&str> = charts.iter().map(|chart| chart.title.as_str()).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{WIDTH}\" \
         height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" \
         font-size=\"13\">\n<title>{}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n",
        escaped(&titles.join("; "))
    )
}

impl Series {
    fn finite(&self) -> impl Iterator<Item = &(f64, f64)> {
        self.points.iter().filter(|(x, y)| x.is_finite() && y.is_finite())
    }
}

impl Chart {
    fn draw(&self) -> String {
        let points = || self.series.iter().flat_map(Series::finite);
        let across = Axis::new(points().map(|point| point.0), LEFT, RIGHT);
        let up = Axis::new(points().map(|point| point.1), BOTTOM, TOP);
        let (middle, centre) = (LEFT.midpoint(RIGHT), TOP.midpoint(BOTTOM));
        let mut svg = label(middle, 24.0, "middle", &self.title);
        svg += &label(middle, BOTTOM + 42.0, "middle", &self.x_label);
        let y_label = label(-centre, 20.0, "middle", &self.y_label);
        svg += &format!("<g transform=\"rotate(-90)\">{y_label}</g>\n");
        for (x, value) in across.ticks() {
            svg += &line(&[(x, TOP), (x, BOTTOM)], "stroke=\"#ddd\"");
            svg += &label(x, BOTTOM + 20.0, "middle", &value);
        }
        for (y, value) in up.ticks() {
            svg += &line(&[(LEFT, y), (RIGHT, y)], "stroke=\"#ddd\"");
            svg += &label(LEFT - 8.0, y + 4.0, "end", &value);
        }
        for (index, series) in self.series.iter().enumerate() {
            let (colour, dashes) = (COLOURS[index % COLOURS.len()], DASHES[index % DASHES.len()]);
            let pen =
                format!("stroke=\"{colour}\" stroke-width=\"2\" stroke-dasharray=\"{dashes}\"");
            let placed: Vec<_> =
                series.finite().map(|&(x, y)| (across.place(x), up.place(y))).collect();
            svg += &line(&placed, &pen);
            for ((x, y), (at, value)) in placed.iter().zip(series.finite()) {
                svg += &format!(
                    "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.5\" fill=\"{colour}\">\
                     <title>{at}: {value:.2}</title></circle>\n"
                );
            }
            let row = LEGEND + LEGEND_ROW * index as f64;
            svg += &line(&[(LEFT, row - 4.0), (LEFT + 36.0, row - 4.0)], &pen);
            svg += &label(LEFT + 44.0, row, "start", &series.name);
        }
        svg
    }
}

/// A scale that starts and ends at round numbers.
struct Axis {
    step: f64,
    /// The first and last ticks, in steps from zero.
    first: f64,
    last: f64,
    from: f64,
    to: f64,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let span = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = span.unwrap_or((0.0, 1.0));
        let is_flat = high - low <= 1e-9 * high.abs();
        let margin = if is_flat { (high.abs() / 10.0).max(1.0) } else { 0.0 };
        let rough = (high - low + 2.0 * margin) / 10.0;
        let unit = 10f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|n| n * unit >= rough).unwrap_or(10.0);
        let (first, last) = (((low - margin) / step).floor(), ((high + margin) / step).ceil());
        Self { step, first, last, from, to }
    }

    fn place(&self, value: f64) -> f64 {
        self.from
            + (self.to - self.from) * (value / self.step - self.first) / (self.last - self.first)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10()).ceil().max(0.0) as usize;
        (self.first as i64..=self.last as i64).map(move |tick| {
            let value = tick as f64 * self.step;
            (self.place(value), format!("{value:.decimals$}"))
        })
    }
}

fn line(points: &[(f64, f64)], pen: &str) -> String {
    let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!("<polyline points=\"{}\" fill=\"none\" {pen}/>\n", points.join(" "))
}

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>\n", escaped(text))
}

/// XML has no way to write a control character.
fn escaped(text: &str) -> String {
    let Ok(escaped) = escape(text.replace(char::is_control, " "), Html);
    escaped.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(name: &str, points: &[(f64, f64)]) -> String {
        let series = vec![Series { name: name.into(), points: points.into() }];
        svg(&[Chart { title: "T".into(), x_label: "x".into(), y_label: "y".into(), series }])
    }

    #[test]
    fn points_span_the_frame_between_round_ticks() {
        let svg = drawn("a", &[(0.0, 100.0), (0.5, f64::INFINITY), (1.0, 180.0)]);
        assert!(svg.contains(&format!("points=\"{LEFT:.1},{BOTTOM:.1} {RIGHT:.1},{TOP:.1}\"")));
        assert!([">0.3<", ">1.0<", ">110<"].iter().all(|tick| svg.contains(tick)), "{svg}");
    }

    #[test]
    fn names_stay_text_and_flat_or_empty_series_are_drawn() {
        for points in [&[][..], &[(0.0, 0.0)], &[(0.0, 7e20), (1.0, 7e20)]] {
            let svg = drawn("<script>&\u{1b}", points);
            assert!(!["<script", "\u{1b}", "NaN", "inf"].iter().any(|bad| svg.contains(bad)));
        }
    }
}
