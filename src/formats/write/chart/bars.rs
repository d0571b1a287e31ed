//! A bar for each row, to the right of an axis or, below zero, to its left.

use base::readable::shortened;
use unicode_width::UnicodeWidthStr;

use super::axis::rounded;
use super::marks::Marks;
use super::panel::{Bar, Panel};

const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn draw(panel: &Panel, bars: &[Bar], width: usize, marks: Marks) -> Vec<String> {
    let symbol = |bar: &Bar| (!panel.legend.is_empty()).then(|| format!(" {}", Marks::symbol(bar.series)));
    let label = |bar: &Bar| shortened(&bar.label, width / 3) + &symbol(bar).unwrap_or_default();
    let labels = Vec::from_iter([shortened(&panel.against, width / 3)].into_iter().chain(bars.iter().map(label)));
    let figures = Vec::from_iter(bars.iter().map(|bar| bar.figure.clone()));
    let [label_width, figure_width] =
        [&labels, &figures].map(|texts| texts.iter().map(|text| text.width()).max().unwrap_or(0));

    let values = bars.iter().filter_map(|bar| bar.value);
    let (least, greatest) = values.fold((0f64, 0f64), |(low, high), value| (low.min(value), high.max(value)));
    let room = width.saturating_sub(label_width + figure_width + 4) as f64;
    let cells = |value: f64| if least < greatest { value.abs() / (greatest - least) * room } else { 0.0 };
    let left = cells(least).round() as usize;
    let margin = |label: &str| " ".repeat(label_width - label.width()) + label + " ";

    let mut lines = vec![format!("{}{:left$} {}", margin(&labels[0]), "", shortened(&panel.title, width / 2))];
    for ((label, bar), figure) in labels[1..].iter().zip(bars).zip(figures) {
        let value = bar.value.unwrap_or(0.0);
        let below = "█".repeat(cells(value.min(0.0)).round() as usize);
        let eighths = (cells(value.max(0.0)) * 8.0).round() as usize;
        let above = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
        let [below, above] = [format!("{below:>left$}"), above].map(|text| marks.painted(&text, bar.series));
        lines.push(format!("{}{below}│{above} {figure}", margin(label)));
    }
    let room = room as usize;
    let right = room.saturating_sub(left);
    lines.push(format!("{}{}{}{}", margin(""), "─".repeat(left), if left > 0 { '┴' } else { '└' }, "─".repeat(right)));
    let low = rounded(least);
    lines.push(format!("{}{low}{:>rest$}", margin(""), rounded(greatest), rest = (room + 1).saturating_sub(low.len())));
    lines
}
