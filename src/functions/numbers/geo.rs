//! Points on the Earth, with the longitude first, and in the plane.

use base::{Result, bail};
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Function, Kernel, scalar};

use crate::binding::named_floats;

pub const FUNCTIONS: &[Function] = &[
    GREAT_CIRCLE_ANGLE,
    GREAT_CIRCLE_DISTANCE,
    GEO_DISTANCE,
    GEOHASH_ENCODE,
    GEOHASH_DECODE,
    GEOHASHES_IN_BOX,
    POINT_IN_ELLIPSES,
];

fn central_angle(longitudes: f64, first: f64, second: f64) -> f64 {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let chord =
        haversine(second - first) + first.to_radians().cos() * second.to_radians().cos() * haversine(longitudes);
    2.0 * chord.clamp(0.0, 1.0).sqrt().asin()
}

/// The degrees between two points, as seen from the Earth's centre.
/// Example: `round(greatCircleAngle(0, 0, 90, 0))` gives `90`.
#[scalar]
fn great_circle_angle(longitude: f64, latitude: f64, other_longitude: f64, other_latitude: f64) -> f64 {
    central_angle(other_longitude - longitude, latitude, other_latitude).to_degrees()
}

/// The metres between two points, on a sphere with the Earth's area.
/// Example: `round(greatCircleDistance(0, 0, 1, 0))` gives `111195`.
#[scalar]
fn great_circle_distance(longitude: f64, latitude: f64, other_longitude: f64, other_latitude: f64) -> f64 {
    const AUTHALIC_RADIUS: f64 = 6_371_007.180_918_475;
    AUTHALIC_RADIUS * central_angle(other_longitude - longitude, latitude, other_latitude)
}

/// The metres between two points on the WGS 84 ellipsoid, by Lambert's formula.
/// Example: `round(geoDistance(0, 0, 1, 0))` gives `111319`.
#[scalar]
fn geo_distance(longitude: f64, latitude: f64, other_longitude: f64, other_latitude: f64) -> f64 {
    const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
    const FLATTENING: f64 = 1.0 / 298.257_223_563;
    let [first, second] = [latitude, other_latitude].map(|own| ((1.0 - FLATTENING) * own.to_radians().tan()).atan());
    let angle = central_angle(other_longitude - longitude, first.to_degrees(), second.to_degrees());
    let mean = (first + second) / 2.0;
    let half = (second - first) / 2.0;
    let x = (angle - angle.sin()) * (mean.sin() * half.cos() / (angle / 2.0).cos()).powi(2);
    let y = (angle + angle.sin()) * (mean.cos() * half.sin() / (angle / 2.0).sin()).powi(2);
    if angle == 0.0 { 0.0 } else { EQUATORIAL_RADIUS * (angle - FLATTENING / 2.0 * (x + y)) }
}

const GEOHASH_DIGITS: &[u8; 32] = b"0123456789bcdefghjkmnpqrstuvwxyz";
const WHOLE_EARTH: [[f64; 2]; 2] = [[-180.0, 180.0], [-90.0, 90.0]];

fn geohash_length(wanted: Option<u64>) -> usize {
    wanted.filter(|length| (1..=12).contains(length)).unwrap_or(12) as usize
}

/// The geohash of a point, of 12 or the given number of letters.
/// Example: `geohashEncode(2.35, 48.86, 5)` gives `u09tv`.
#[scalar]
fn geohash_encode(longitude: f64, latitude: f64, length: Option<u64>, out: &mut Vec<u8>) {
    // Twelve letters of five bits halve each axis thirty times, by turns.
    const CELLS: u64 = 1 << 30;
    let cell = |coordinate: f64, [least, greatest]: [f64; 2]| {
        let width = (greatest - least) / CELLS as f64;
        let cell = (((coordinate - least) / width) as u64).min(CELLS - 1);
        // The edges are exact, but the quotient may have been rounded up to one.
        cell.saturating_sub((coordinate < least + cell as f64 * width).into())
    };
    let bits = spread_bits(cell(longitude, WHOLE_EARTH[0])) << 1 | spread_bits(cell(latitude, WHOLE_EARTH[1]));
    out.extend((0..geohash_length(length)).map(|index| GEOHASH_DIGITS[(bits >> (55 - 5 * index)) as usize % 32]));
}

/// Puts a zero before each of the low 32 bits.
fn spread_bits(bits: u64) -> u64 {
    [16, 8, 4, 2, 1].into_iter().fold(bits, |bits, shift| (bits | bits << shift) & (u64::MAX / ((1 << shift) + 1)))
}

/// The middle of a geohash's cell.
/// Example: `geohashDecode('s')` gives `(22.5,22.5)`.
#[scalar]
fn geohash_decode(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a string", DataType::is_string)?;
    Ok(Kernel::new(named_floats(&["longitude", "latitude"]), |args| {
        <(f64, f64)>::collect(args.rows(), |row| {
            let digits = args
                .strings(0)
                .get(row)
                .iter()
                .take(12)
                .map_while(|letter| GEOHASH_DIGITS.iter().position(|own| own == letter));
            let mut cell = WHOLE_EARTH;
            for (index, bit) in digits.flat_map(|digit| [4, 3, 2, 1, 0].map(|bit| digit >> bit & 1)).enumerate() {
                cell[index % 2][1 - bit] = cell[index % 2][0].midpoint(cell[index % 2][1]);
            }
            cell.map(|[least, greatest]| least.midpoint(greatest)).into()
        })
    }))
}

/// The geohashes of a given length whose cells cover a box, from its south-west corner to its north-east.
/// Example: `length(geohashesInBox(1, 1, 50, 2, 1))` gives `2`.
#[scalar]
fn geohashes_in_box(west: f64, south: f64, east: f64, north: f64, length: u64) -> Result<Vec<String>> {
    let bits = 5 * geohash_length(Some(length)) as i32;
    let middles = |least: f64, greatest: f64, half: f64, bits: i32| {
        let size = 2.0 * half / 2f64.powi(bits);
        let first = (least.clamp(-half, half) / size).floor() as i64;
        let end = (greatest.clamp(-half, half) / size).ceil() as i64;
        (first..if least <= greatest { end.max(first + 1) } else { first }).map(move |cell| (cell as f64 + 0.5) * size)
    };
    let longitudes = middles(west, east, 180.0, bits - bits / 2);
    let latitudes = middles(south, north, 90.0, bits / 2);
    let count = longitudes.size_hint().0.saturating_mul(latitudes.size_hint().0);
    if count > 10_000_000 {
        bail!(TooLargeArraySize, "the box has {count} geohashes, and the most is 10 million");
    }
    let geohash = |longitude, latitude| {
        let mut letters = Vec::new();
        geohash_encode(longitude, latitude, Some(length), &mut letters);
        letters.into_iter().map(char::from).collect()
    };
    Ok(longitudes.take(count).flat_map(|x| latitudes.clone().map(move |y| geohash(x, y))).collect())
}

/// Tells whether a point lies in any of the ellipses that follow it, each as its centre and two half-axes.
/// Example: `pointInEllipses(1., 1., 0., 0., 2., 2.)` gives `1`.
#[scalar]
fn point_in_ellipses(call: &Call) -> Result<Kernel> {
    if call.count() < 6 || call.count() % 4 != 2 {
        bail!(
            NumberOfArgumentsDoesntMatch,
            "function pointInEllipses takes a point, and four numbers for each ellipse"
        );
    }
    call.expect_each(.., "a Float64", |given| *given == DataType::FLOAT64)?;
    Ok(Kernel::new(DataType::UINT8, |args| {
        bool::collect(args.rows(), |row| {
            let at = |index| args.numbers::<f64>(index)[row];
            let share = |first: usize, axis: usize| ((at(axis) - at(first + axis)) / at(first + axis + 2)).powi(2);
            (2..args.columns().len()).step_by(4).any(|first| share(first, 0) + share(first, 1) <= 1.0)
        })
    }))
}
