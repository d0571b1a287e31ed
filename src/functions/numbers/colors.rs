//! Colours in sRGB, from 0 to 255 with a plain gamma of 2.2 or a second argument, and in Björn Ottosson's Oklab.

use base::Result;
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Function, Kernel};

use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The lightness and the two axes of an sRGB colour.
    /// Example: `round(colorSRGBToOKLAB((255, 255, 255)).1, 3)` gives `1`.
    "colorSRGBToOKLAB" => kernel(|call| convert_color(call, to_oklab));
    /// The lightness, chroma and hue of an sRGB colour.
    /// Example: `round(colorSRGBToOKLCH((255, 0, 0)).3)` gives `29`.
    "colorSRGBToOKLCH" => kernel(|call| convert_color(call, |color, gamma| {
        let [lightness, a, b] = to_oklab(color, gamma);
        [lightness, a.hypot(b), if a.hypot(b) < 1e-6 { 0.0 } else { b.atan2(a).to_degrees().rem_euclid(360.0) }]
    }));
    /// Undoes `colorSRGBToOKLAB`.
    /// Example: `colorOKLABToSRGB((0, 0, 0))` gives `(0,0,0)`.
    "colorOKLABToSRGB" => kernel(|call| convert_color(call, from_oklab));
    /// Undoes `colorSRGBToOKLCH`.
    /// Example: `round(colorOKLCHToSRGB((1, 0, 0)).2)` gives `255`.
    "colorOKLCHToSRGB" => kernel(|call| convert_color(call, |[lightness, chroma, hue], gamma| {
        from_oklab([lightness, chroma * hue.to_radians().cos(), chroma * hue.to_radians().sin()], gamma)
    }));
};

fn times(matrix: [[f64; 3]; 3], vector: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

fn to_oklab(color: [f64; 3], gamma: f64) -> [f64; 3] {
    const TO_CONES: [[f64; 3]; 3] = [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ];
    const TO_LAB: [[f64; 3]; 3] = [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ];
    times(TO_LAB, times(TO_CONES, color.map(|channel| (channel / 255.0).powf(gamma))).map(f64::cbrt))
}

fn from_oklab(color: [f64; 3], gamma: f64) -> [f64; 3] {
    const TO_CONES: [[f64; 3]; 3] =
        [[1.0, 0.3963377774, 0.2158037573], [1.0, -0.1055613458, -0.0638541728], [1.0, -0.0894841775, -1.2914855480]];
    const TO_RGB: [[f64; 3]; 3] = [
        [4.0767416621, -3.3077115913, 0.2309699292],
        [-1.2684380046, 2.6097574011, -0.3413193965],
        [-0.0041960863, -0.7034186147, 1.7076147010],
    ];
    times(TO_RGB, times(TO_CONES, color).map(|cone| cone.powi(3)))
        .map(|linear| linear.clamp(0.0, 1.0).powf(gamma.recip()) * 255.0)
}

fn convert_color(call: &Call, change: fn([f64; 3], f64) -> [f64; 3]) -> Result<Kernel> {
    call.expect_count(1..=2)?;
    call.expect(0, "a tuple of three numbers", |given| {
        given.fields().len() == 3 && given.fields().iter().all(DataType::is_number)
    })?;
    call.expect_each(1.., "a number", DataType::is_number)?;
    let color = <(f64, f64, f64)>::data_type();
    let kernel = Kernel::new(color.clone(), move |args| {
        <(f64, f64, f64)>::collect(args.rows(), |row| {
            let gamma = if args.columns().len() > 1 { args.numbers(1)[row] } else { 2.2 };
            change([0, 1, 2].map(|channel| args.tuples(0).fields[channel].values()[row]), gamma).into()
        })
    });
    Ok(kernel.casting([color, DataType::FLOAT64]).can_fail(false))
}
