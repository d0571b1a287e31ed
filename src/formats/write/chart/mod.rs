//! The Chart and SVG formats. The rows become [panels](panel), which are drawn in characters, as [bars] or [points], or
//! as a [picture](svg).

mod axis;
mod bars;
mod marks;
mod panel;
mod points;
mod svg;

use std::io::{self, Write};

use base::readable::shortened;
use base::{FormatSettings, Result};
use column::{Chunk, Header};
use marks::Marks;
use panel::{Layout, Panel, Shape};

use super::{Summary, Writer};

const MAX_ROWS: usize = 1_000_000;

pub(super) struct Chart {
    layout: Layout,
    medium: Medium,
    chunks: Vec<Chunk>,
    rows: usize,
}

#[derive(Clone, Copy)]
enum Medium {
    Text { width: usize, marks: Marks },
    Svg,
}

impl Chart {
    pub fn text(header: &Header, settings: &FormatSettings) -> Result<Self> {
        let width = if settings.output_format_chart_width == 0 { 80 } else { settings.output_format_chart_width };
        let marks = Marks { has_colour: settings.output_format_pretty_color == Some(true) };
        Self::new(header, Medium::Text { width: width.clamp(40, 1000) as usize, marks })
    }

    pub fn svg(header: &Header) -> Result<Self> {
        Self::new(header, Medium::Svg)
    }

    fn new(header: &Header, medium: Medium) -> Result<Self> {
        Ok(Self { layout: Layout::of(header)?, medium, chunks: Vec::new(), rows: 0 })
    }
}

fn lines(panel: &Panel, width: usize, marks: Marks) -> Vec<String> {
    let mut lines = match &panel.shape {
        Shape::Bars(bars) => bars::draw(panel, bars, width, marks),
        Shape::Points(points) => points::draw(panel, points, width, marks),
        Shape::Empty => Vec::new(),
    };
    lines.extend(marks.legend(&panel.legend, width));
    lines.extend(panel.notes.iter().map(|note| shortened(note, width)));
    lines
}

impl Writer for Chart {
    fn write(&mut self, chunk: &Chunk, _: &mut dyn Write) -> io::Result<()> {
        self.rows += chunk.rows;
        if self.rows > MAX_ROWS {
            return Err(io::Error::other(format!("a chart takes at most {MAX_ROWS} rows, so group them first")));
        }
        self.chunks.push(chunk.compact());
        Ok(())
    }

    fn finish(&mut self, _: &Summary, out: &mut dyn Write) -> io::Result<()> {
        let panels = if self.rows == 0 { Vec::new() } else { self.layout.panels(&Chunk::concat(&self.chunks)) };
        let Medium::Text { width, marks } = self.medium else { return svg::write(&panels, out) };
        let panels = Vec::from_iter(panels.iter().map(|panel| lines(panel, width, marks)));
        panels.join(&String::new()).iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}
