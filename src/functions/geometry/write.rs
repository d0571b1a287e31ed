//! Writing figures as WKT, WKB and SVG, or with their axes swapped.

use std::io::Write;

use base::{Result, error};
use column::literal::write_float;
use column::{Column, DataType, Shape};
use expr::function::row::write_texts;
use expr::{Args, Call, Function, Kernel, scalar};
use geo::orient::Direction;
use geo::{Coord, LineString, Orient};
use wkt::{Wkt, types};

use super::{Figure, Figures, expect_shape};
use crate::text::printf;

pub const FUNCTIONS: &[Function] = &[WKT, WKB, SVG, FLIP_COORDINATES];

/// `write` is given the first argument of a row.
fn writing(call: &Call, write: fn(&Figure, &Args, usize, &mut Vec<u8>) -> Result<()>) -> Result<Kernel> {
    let shape = expect_shape(call, 0)?;
    let kernel = Kernel::new(DataType::String, move |args| {
        let figures = Figures::new(args, 0, shape)?;
        write_texts(args.rows(), |row, out| write(&*figures.get(row)?, args, row, out))
    });
    Ok(kernel.casting([shape.data_type()]))
}

fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, out: &mut Vec<u8>, write: impl Fn(T, &mut Vec<u8>)) {
    for (index, item) in items.into_iter().enumerate() {
        out.extend_from_slice(if index > 0 { separator.as_bytes() } else { b"" });
        write(item, out);
    }
}

fn bracketed<T>(items: impl IntoIterator<Item = T>, out: &mut Vec<u8>, write: impl Fn(T, &mut Vec<u8>)) {
    out.push(b'(');
    join(items, ",", out, write);
    out.push(b')');
}

/// A figure in the well-known text form. An array of points is a polygon, unless it is cast to `LineString`.
/// Example: `wkt([(0, 0), (1, 2)]::LineString)` gives `LINESTRING(0 0,1 2)`.
#[scalar(aliases = "WKT")]
fn wkt(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    writing(call, |figure, _, _, out| {
        let point = |point: Coord, out: &mut Vec<u8>| join([point.x, point.y], " ", out, write_float);
        let line = |line: &LineString, out: &mut Vec<u8>| {
            let is_polygon = matches!(figure.shape, Shape::Polygon | Shape::MultiPolygon);
            let closing = line.0.first().filter(|_| is_polygon && !line.is_closed());
            bracketed(line.0.iter().chain(closing).copied(), out, point);
        };
        let part = |lines: &Vec<LineString>, out: &mut Vec<u8>| bracketed(lines, out, line);
        let shape = if figure.shape == Shape::Ring { Shape::Polygon } else { figure.shape };
        out.extend(format!("{shape:?}").bytes().map(|letter| letter.to_ascii_uppercase()));
        match shape {
            _ if figure.points().next().is_none() => out.extend_from_slice(b"()"),
            Shape::Point | Shape::LineString => line(&figure.parts[0][0], out),
            Shape::MultiPoint => bracketed(figure.points(), out, |each, out| bracketed([each], out, point)),
            Shape::MultiPolygon => bracketed(&figure.parts, out, part),
            _ => part(&figure.parts[0], out),
        }
        Ok(())
    })
}

/// A figure in the well-known binary form.
/// Example: `hex(wkb((0, 1)))` gives `01010000000000000000000000000000000000F03F`.
#[scalar(aliases = "WKB")]
fn wkb(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    writing(call, |figure, _, _, out| {
        let options = ::wkb::writer::WriteOptions { endianness: ::wkb::Endianness::LittleEndian };
        ::wkb::writer::write_geometry(out, &well_known(figure), &options)
            .map_err(|cause| error!(BadArguments, "cannot write a figure as WKB: {cause}"))
    })
}

/// The same in types that the writer of WKB takes, and that leave a ring open if it is.
fn well_known(figure: &Figure) -> Wkt {
    const FLAT: types::Dimension = types::Dimension::XY;
    let coord = |Coord { x, y }| types::Coord { x, y, z: None, m: None };
    let line = |line: &LineString| types::LineString::new(line.0.iter().copied().map(coord).collect(), FLAT);
    let polygon = |rings: &Vec<LineString>| {
        types::Polygon::new(rings.iter().filter(|ring| !ring.0.is_empty()).map(line).collect(), FLAT)
    };
    let mut points = figure.points().map(coord);
    match figure.shape {
        Shape::Point => Wkt::Point(types::Point::new(points.next(), FLAT)),
        Shape::MultiPoint => {
            Wkt::MultiPoint(types::MultiPoint::new(points.map(types::Point::from_coord).collect(), FLAT))
        }
        Shape::LineString => Wkt::LineString(line(&figure.parts[0][0])),
        Shape::MultiLineString => {
            Wkt::MultiLineString(types::MultiLineString::new(figure.lines().map(line).collect(), FLAT))
        }
        Shape::Ring | Shape::Polygon => Wkt::Polygon(polygon(&figure.parts[0])),
        Shape::MultiPolygon => {
            Wkt::MultiPolygon(types::MultiPolygon::new(figure.parts.iter().map(polygon).collect(), FLAT))
        }
    }
}

/// A figure as elements of SVG, with six digits to a coordinate and perhaps a style.
/// Example: `svg((1, 2), 'fill:red')` gives `<circle cx="1" cy="2" r="5" style="fill:red"/>`.
#[scalar(aliases = "SVG")]
fn svg(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.expect_each(1.., "a string", DataType::is_string)?;
    writing(call, |figure, args, row, out| {
        let style = if args.columns().len() > 1 { args.strings(1).get(row) } else { b"" };
        write_svg(figure, &html_escape::encode_double_quoted_attribute(&String::from_utf8_lossy(style)), out);
        Ok(())
    })
}

fn write_svg(figure: &Figure, style: &str, out: &mut Vec<u8>) {
    let short = |number: f64| printf::float(number, b'g', 6).unwrap_or_default();
    let path = |line: &LineString, separator| {
        Vec::from_iter(line.0.iter().map(|point| format!("{},{}", short(point.x), short(point.y)))).join(separator)
    };
    let oriented = || Figure::of_polygons(figure.shape, figure.polygons().orient(Direction::Reversed));
    match figure.shape {
        Shape::Point | Shape::MultiPoint => {
            for Coord { x, y } in figure.points() {
                _ = write!(out, r#"<circle cx="{}" cy="{}" r="5" style="{style}"/>"#, short(x), short(y));
            }
        }
        Shape::LineString | Shape::MultiLineString => {
            for line in figure.lines() {
                _ = write!(out, r#"<polyline points="{}" style="{style};fill:none"/>"#, path(line, " "));
            }
        }
        Shape::Ring => {
            let points = String::from_iter(oriented().lines().map(|ring| path(ring, " ")));
            _ = write!(out, r#"<polygon points="{points}" style="{style}"/>"#);
        }
        Shape::Polygon | Shape::MultiPolygon => {
            for rings in oriented().parts {
                let steps = String::from_iter(rings.iter().map(|ring| format!("M {}", path(ring, " L "))));
                _ = write!(out, r#"<g fill-rule="evenodd"><path d="{steps} z " style="{style}"/></g>"#);
            }
        }
    }
}

/// A figure with the two coordinates of each point swapped.
/// Example: `flipCoordinates([(1., 2.), (3., 4.)])` gives `[(2,1),(4,3)]`.
#[scalar]
fn flip_coordinates(call: &Call) -> Result<Kernel> {
    fn flipped(column: &Column) -> Column {
        match column {
            Column::Lists(lists) => lists.with_values(flipped(&lists.values)),
            points => Column::tuples(points.as_tuples().fields.iter().rev().cloned(), points.len()),
        }
    }
    call.expect_count(1..=1)?;
    let is_pair = |given: &DataType| given.fields() == [DataType::FLOAT64; 2];
    let holds_points = |given: &DataType| is_pair(given.innermost()) && !given.holds(&DataType::is_nullable);
    let given = call.expect(0, "a figure of Float64 coordinates", holds_points)?;
    Ok(Kernel::new(given.clone(), |args| Ok(flipped(args.flat(0)))).can_fail(false))
}
