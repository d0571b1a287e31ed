//! Panels as one picture, each below the other.

use std::io::{self, Write};

use base::readable::shortened;

use super::axis::{Axis, Scale};
use super::panel::{Bar, MAX_SERIES, Panel, Points, Shape};

const WIDTH: f64 = 900.0;
/// The edges of what is plotted. Labels stand to its left, and the legend to its right.
const LEFT: f64 = 170.0;
const RIGHT: f64 = 720.0;
const PLOT_HEIGHT: f64 = 320.0;
const LINE_HEIGHT: f64 = 20.0;
const GAPS: usize = 6;
const MAX_LABEL_WIDTH: usize = 22;
/// Okabe and Ito's, which people who are colour-blind can tell apart.
const COLOURS: [&str; MAX_SERIES] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000"];

#[derive(Default)]
struct Picture {
    elements: Vec<String>,
    /// Where the next thing goes.
    bottom: f64,
}

pub fn write(panels: &[Panel], out: &mut dyn Write) -> io::Result<()> {
    let mut picture = Picture::default();
    panels.iter().for_each(|panel| picture.panel(panel));
    let height = picture.bottom + LINE_HEIGHT;
    let size = format!(r#"width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}""#);
    writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">"#)?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    picture.elements.iter().try_for_each(|element| writeln!(out, "{element}"))?;
    writeln!(out, "</svg>")
}

fn across(axis: &Axis, value: f64) -> f64 {
    LEFT + axis.share(value) * (RIGHT - LEFT)
}

impl Picture {
    fn panel(&mut self, panel: &Panel) {
        self.bottom += 1.5 * LINE_HEIGHT;
        self.text(LEFT, self.bottom, "start", &panel.title);
        self.bottom += LINE_HEIGHT;
        let top = self.bottom;
        match &panel.shape {
            Shape::Bars(bars) => self.bars(bars, &panel.against),
            Shape::Points(points) => self.points(points, &panel.against),
            Shape::Empty => {}
        }
        for (series, name) in panel.legend.iter().enumerate() {
            let middle = top + (series as f64 + 0.5) * LINE_HEIGHT;
            self.rectangle(RIGHT + 50.0, middle, 12.0, series);
            self.text(RIGHT + 68.0, middle, "start", &shortened(name, 14));
        }
        self.bottom = self.bottom.max(top + panel.legend.len() as f64 * LINE_HEIGHT);
        for note in &panel.notes {
            self.bottom += LINE_HEIGHT;
            self.text(LEFT, self.bottom, "start", note);
        }
    }

    fn bars(&mut self, bars: &[Bar], against: &str) {
        let axis = Axis::covering(bars.iter().filter_map(|bar| bar.value).chain([0.0]), Scale::Fractions, GAPS);
        let top = self.bottom;
        self.text(LEFT - 8.0, top - LINE_HEIGHT, "end", &shortened(against, MAX_LABEL_WIDTH));
        self.lower_axis(&axis, bars.len() as f64 * LINE_HEIGHT);
        for (index, bar) in bars.iter().enumerate() {
            let middle = top + (index as f64 + 0.5) * LINE_HEIGHT;
            let value = bar.value.unwrap_or(0.0);
            let [start, end] = [value.min(0.0), value.max(0.0)].map(|value| across(&axis, value));
            self.text(LEFT - 8.0, middle, "end", &shortened(&bar.label, MAX_LABEL_WIDTH));
            self.rectangle(start, middle, end - start, bar.series);
            self.text(end + 4.0, middle, "start", &bar.figure);
        }
    }

    fn points(&mut self, points: &Points, against: &str) {
        let [horizontal, vertical] = points.axes(GAPS, GAPS);
        let top = self.bottom;
        let up = |value: f64| top + (1.0 - vertical.share(value)) * PLOT_HEIGHT;
        for tick in &vertical.ticks {
            self.grid_line((LEFT, up(tick.value)), (RIGHT, up(tick.value)));
            self.text(LEFT - 8.0, up(tick.value), "end", &tick.label);
        }
        self.lower_axis(&horizontal, PLOT_HEIGHT);
        self.bottom += LINE_HEIGHT;
        self.text((LEFT + RIGHT) / 2.0, self.bottom, "middle", against);
        for (values, colour) in points.series.iter().zip(COLOURS).filter(|(values, _)| !values.is_empty()) {
            let is_line = points.are_joined && values.len() > 1;
            let places = values.iter().map(|&(x, y)| format!("{:.1} {:.1}", across(&horizontal, x), up(y)));
            let mut places = Vec::from_iter(places);
            places.dedup();
            // A stroke of no length is a dot, since its ends are round.
            let (path, thickness) = if is_line { (places.join("L"), 2) } else { (places.join("h0M"), 5) };
            let stroke = format!(r#"stroke="{colour}" stroke-width="{thickness}" stroke-linecap="round""#);
            self.elements.push(format!(r#"<path d="M{path}h0" fill="none" {stroke} stroke-linejoin="round"/>"#));
        }
    }

    /// Goes on below a plot of this height.
    fn lower_axis(&mut self, axis: &Axis, height: f64) {
        let top = self.bottom;
        self.bottom += height + LINE_HEIGHT;
        for tick in &axis.ticks {
            let x = across(axis, tick.value);
            self.grid_line((x, top), (x, top + height));
            self.text(x, self.bottom - 6.0, "middle", &tick.label);
        }
    }

    fn grid_line(&mut self, from: (f64, f64), to: (f64, f64)) {
        let path = format!("M{:.1} {:.1}L{:.1} {:.1}", from.0, from.1, to.0, to.1);
        self.elements.push(format!(r#"<path d="{path}" stroke="gainsboro"/>"#));
    }

    fn rectangle(&mut self, left: f64, middle: f64, width: f64, series: usize) {
        let place = format!(r#"x="{left:.1}" y="{:.1}" width="{width:.1}" height="14""#, middle - 7.0);
        self.elements.push(format!(r#"<rect {place} fill="{}"/>"#, COLOURS[series]));
    }

    /// `text` has no control characters.
    fn text(&mut self, x: f64, middle: f64, anchor: &str, text: &str) {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        // XML does not allow these even as references.
        let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        self.elements.push(format!(r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{text}</text>"#, middle + 4.5));
    }
}
