//! Reading figures from the well-known text and binary forms, WKT and WKB.

use base::{Result, bail, error};
use column::shredded::Variants;
use column::{Column, DataType, Shape, mixed};
use expr::{Call, Function, Kernel};
use geo::{Coord, LineString};
use geo_traits::{
    CoordTrait, Dimensions, GeometryTrait, GeometryType, LineStringTrait, MultiLineStringTrait, MultiPointTrait,
    MultiPolygonTrait, PointTrait, PolygonTrait,
};
use wkt::Wkt;

use super::Figure;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The `Geometry` that some WKT describes.
    /// Example: `variantType(readWKT('LINESTRING (1 2, 3 4)'))` gives `LineString`.
    "readWKT" => kernel(|call| read_any(call, from_wkt)).aliases("readWkt");
    /// The `Point` that some WKT describes.
    /// Example: `readWKTPoint('POINT (1 2)')` gives `(1,2)`.
    "readWKTPoint" => kernel(|call| read(call, from_wkt, Shape::Point));
    /// The `MultiPoint` that some WKT describes.
    /// Example: `readWKTMultiPoint('MULTIPOINT (1 2, 3 4)')` gives `[(1,2),(3,4)]`.
    "readWKTMultiPoint" => kernel(|call| read(call, from_wkt, Shape::MultiPoint));
    /// The `LineString` that some WKT describes.
    /// Example: `readWKTLineString('LINESTRING (1 2, 3 4)')` gives `[(1,2),(3,4)]`.
    "readWKTLineString" => kernel(|call| read(call, from_wkt, Shape::LineString));
    /// The `MultiLineString` that some WKT describes.
    /// Example: `readWKTMultiLineString('MULTILINESTRING ((1 2, 3 4))')` gives `[[(1,2),(3,4)]]`.
    "readWKTMultiLineString" => kernel(|call| read(call, from_wkt, Shape::MultiLineString));
    /// The `Ring` of a polygon in WKT that has no holes.
    /// Example: `readWKTRing('POLYGON ((0 0, 0 1, 1 0, 0 0))')` gives `[(0,0),(0,1),(1,0),(0,0)]`.
    "readWKTRing" => kernel(|call| read(call, from_wkt, Shape::Ring));
    /// The `Polygon` that some WKT describes.
    /// Example: `readWKTPolygon('POLYGON ((0 0, 0 1, 1 0, 0 0))')` gives `[[(0,0),(0,1),(1,0),(0,0)]]`.
    "readWKTPolygon" => kernel(|call| read(call, from_wkt, Shape::Polygon));
    /// The `MultiPolygon` that some WKT describes.
    /// Example: `readWKTMultiPolygon('MULTIPOLYGON EMPTY')` gives `[]`.
    "readWKTMultiPolygon" => kernel(|call| read(call, from_wkt, Shape::MultiPolygon));
    /// The `Geometry` that some WKB describes.
    /// Example: `variantType(readWKB(wkb((1, 2))))` gives `Point`.
    "readWKB" => kernel(|call| read_any(call, from_wkb)).aliases("readWkb");
    /// The `Point` that some WKB describes.
    /// Example: `readWKBPoint(wkb((1, 2)))` gives `(1,2)`.
    "readWKBPoint" => kernel(|call| read(call, from_wkb, Shape::Point)).aliases("ST_PointFromWKB");
    /// The `MultiPoint` that some WKB describes.
    /// Example: `readWKBMultiPoint(wkb([(1, 2)]::MultiPoint))` gives `[(1,2)]`.
    "readWKBMultiPoint" => kernel(|call| read(call, from_wkb, Shape::MultiPoint)).aliases("ST_MPointFromWKB");
    /// The `LineString` that some WKB describes.
    /// Example: `readWKBLineString(wkb([(1, 2), (3, 4)]::LineString))` gives `[(1,2),(3,4)]`.
    "readWKBLineString" => kernel(|call| read(call, from_wkb, Shape::LineString)).aliases("ST_LineFromWKB");
    /// The `MultiLineString` that some WKB describes.
    /// Example: `readWKBMultiLineString(unhex('010500000000000000'))` gives `[]`.
    "readWKBMultiLineString" => kernel(|call| read(call, from_wkb, Shape::MultiLineString)).aliases("ST_MLineFromWKB");
    /// The `Polygon` that some WKB describes.
    /// Example: `readWKBPolygon(wkb([[(0, 0), (0, 1), (1, 0), (0, 0)]]))` gives `[[(0,0),(0,1),(1,0),(0,0)]]`.
    "readWKBPolygon" => kernel(|call| read(call, from_wkb, Shape::Polygon)).aliases("ST_PolyFromWKB");
    /// The `MultiPolygon` that some WKB describes.
    /// Example: `readWKBMultiPolygon(unhex('010600000000000000'))` gives `[]`.
    "readWKBMultiPolygon" => kernel(|call| read(call, from_wkb, Shape::MultiPolygon)).aliases("ST_MPolyFromWKB");
};

type Parse = fn(&[u8]) -> Result<Figure>;

fn expect_text(call: &Call) -> Result<()> {
    call.expect_count(1..=1)?;
    call.expect_each(.., "a string", DataType::is_string)
}

fn read(call: &Call, parse: Parse, wanted: Shape) -> Result<Kernel> {
    expect_text(call)?;
    let figure = move |text: &[u8]| match parse(text)? {
        figure if figure.shape == wanted => Ok(figure),
        figure if (figure.shape, wanted) == (Shape::Polygon, Shape::Ring) && figure.lines().count() == 1 => Ok(figure),
        Figure { shape, .. } => bail!(CannotParseText, "the text describes a {shape:?}, not a {wanted:?}"),
    };
    Ok(Kernel::new(wanted.data_type(), move |args| {
        Figure::column(wanted, &args.strings(0).iter().map(figure).collect::<Result<Vec<_>>>()?)
    }))
}

fn read_any(call: &Call, parse: Parse) -> Result<Kernel> {
    expect_text(call)?;
    Ok(Kernel::new(DataType::geometry(), move |args| {
        let mut figures = Vec::new();
        for (row, text) in (0..).zip(args.strings(0).iter()) {
            figures.push((row, parse(text)?));
        }
        let mut pieces = Vec::new();
        for shape in Shape::ALL {
            let (rows, alike): (Vec<u32>, Vec<_>) = figures.extract_if(.., |(_, figure)| figure.shape == shape).unzip();
            if !rows.is_empty() {
                let values = Variants::of_type(&Figure::column(shape, &alike)?, shape.data_type());
                pieces.push((rows, Column::from(values)));
            }
        }
        Ok(mixed::spread(&pieces, &DataType::geometry(), args.rows()))
    }))
}

fn from_wkt(text: &[u8]) -> Result<Figure> {
    let text = String::from_utf8_lossy(text).to_ascii_uppercase();
    let failure = |cause: &str| error!(CannotParseText, "cannot read `{text:.100}` as WKT: {cause}");
    // The parser would recurse into collections without a limit, and passes over what follows a figure.
    let mut depth = 0;
    let closes = |letter| {
        depth += i64::from(letter == '(') - i64::from(letter == ')');
        letter == ')' && depth == 0
    };
    if text.contains("GEOMETRYCOLLECTION") {
        return Err(failure("no type holds a collection"));
    } else if text.split_once(closes).is_some_and(|(_, rest)| !rest.trim_end_matches('\0').trim().is_empty()) {
        return Err(failure("there is text after the figure"));
    }
    // ClickHouse writes an empty figure with a pair of brackets.
    let standard = text.trim_end().strip_suffix("()").map(|name| format!("{name} EMPTY"));
    let geometry: Wkt = standard.as_deref().unwrap_or(&text).parse().map_err(failure)?;
    figure(&geometry).map_err(failure)
}

fn from_wkb(bytes: &[u8]) -> Result<Figure> {
    let failure = |cause: &str| error!(BadArguments, "cannot read a value as WKB: {cause}");
    figure(&wkb::reader::read_wkb(bytes).map_err(|cause| failure(&cause.to_string()))?).map_err(failure)
}

fn figure(geometry: &impl GeometryTrait<T = f64>) -> Result<Figure, &'static str> {
    if geometry.dim() != Dimensions::Xy {
        return Err("a point must have just two coordinates");
    }
    let (shape, parts) = match geometry.as_type() {
        GeometryType::Point(only) => (Shape::Point, vec![vec![vec![point(only)?].into()]]),
        GeometryType::MultiPoint(all) => {
            (Shape::MultiPoint, vec![vec![all.points().map(|each| point(&each)).collect::<Result<_, _>>()?]])
        }
        GeometryType::LineString(only) => (Shape::LineString, vec![vec![line(only)]]),
        GeometryType::MultiLineString(all) => {
            (Shape::MultiLineString, vec![all.line_strings().map(|each| line(&each)).collect()])
        }
        GeometryType::Polygon(only) => (Shape::Polygon, vec![rings(only)]),
        GeometryType::MultiPolygon(all) => (Shape::MultiPolygon, all.polygons().map(|each| rings(&each)).collect()),
        _ => return Err("no type holds a collection"),
    };
    Ok(Figure { shape, parts })
}

fn point(point: &impl PointTrait<T = f64>) -> Result<Coord, &'static str> {
    point.coord().map(|coord| coord.x_y().into()).ok_or("a point cannot be empty")
}

fn line(line: &impl LineStringTrait<T = f64>) -> LineString {
    line.coords().map(|coord| coord.x_y()).collect()
}

/// An empty polygon has an empty outer ring.
fn rings(polygon: &impl PolygonTrait<T = f64>) -> Vec<LineString> {
    let outer = polygon.exterior().map_or_else(LineString::empty, |ring| line(&ring));
    std::iter::once(outer).chain(polygon.interiors().map(|ring| line(&ring))).collect()
}
