//! The tiles of web maps. At each zoom, a square map in the Mercator projection is cut into twice as many columns and
//! rows, which are counted from the north-west.

use std::f64::consts::PI;

use base::{Result, bail};
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Function, Kernel};

use crate::binding::named_floats;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The longitudes and latitudes around a tile, given its zoom, column, row and perhaps a margin in tiles.
    /// Example: `MVTBoundingBox(2, 1, 1).min_lon` gives `-90`.
    "MVTBoundingBox" => kernel(|call| bind(call, ["min_lon", "min_lat", "max_lon", "max_lat"], in_degrees));
    /// The same on a map whose side is 2 to the power of 32.
    /// Example: `MVTBoundingBoxMercator(32, 5, 7)` gives `(5,7,6,8)`.
    "MVTBoundingBoxMercator" => kernel(|call| bind(call, ["min_x", "min_y", "max_x", "max_y"], on_map));
};

/// The west, north, east and south of a tile, as shares of the map's side.
type Bounds = [f64; 4];

fn bind(call: &Call, names: [&str; 4], convert: fn(Bounds) -> [f64; 4]) -> Result<Kernel> {
    call.expect_count(3..=4)?;
    call.expect_each(..3, "an integer", DataType::is_integer)?;
    call.expect_each(3.., "a number", DataType::is_number)?;
    let kernel = Kernel::new(named_floats(&names), move |args| {
        Result::<(f64, f64, f64, f64)>::collect(args.rows(), |row| {
            let margin = if args.columns().len() > 3 { args.numbers::<f64>(3)[row] } else { 0.0 };
            Ok(convert(bounds([0, 1, 2].map(|index| args.numbers::<i64>(index)[row]), margin)?).into())
        })
    });
    Ok(kernel.casting([DataType::INT64, DataType::INT64, DataType::INT64, DataType::FLOAT64]))
}

fn bounds([zoom, column, row]: [i64; 3], margin: f64) -> Result<Bounds> {
    if !(0..=32).contains(&zoom) || [column, row].iter().any(|index| !(0..1 << zoom).contains(index)) {
        bail!(ArgumentOutOfBound, "there is no tile with the zoom {zoom}, the column {column} and the row {row}");
    } else if !(0.0..f64::INFINITY).contains(&margin) {
        bail!(ArgumentOutOfBound, "a tile cannot have a margin of {margin}");
    }
    let (west, north) = (column as f64, row as f64);
    let in_tiles = [west - margin, north - margin, west + 1.0 + margin, north + 1.0 + margin];
    Ok(in_tiles.map(|tiles| (tiles / (1u64 << zoom) as f64).clamp(0.0, 1.0)))
}

fn in_degrees([west, north, east, south]: Bounds) -> [f64; 4] {
    let longitude = |share: f64| share * 360.0 - 180.0;
    let latitude = |share: f64| (PI * (1.0 - 2.0 * share)).sinh().atan().to_degrees();
    [longitude(west), latitude(south), longitude(east), latitude(north)]
}

fn on_map(bounds: Bounds) -> [f64; 4] {
    bounds.map(|share| share * (1u64 << 32) as f64)
}
