//! Making a string out of several values.

use base::{Result, bail, error};
use column::text::parse_exact;
use column::{DataType, Scalar, Value};
use expr::function::limits::check_size;
use expr::function::row::TextOutput;
use expr::{Call, Expr, Function, Kernel, scalar};

use super::{expect_strings, texts};
use crate::arrays::sets::without_null_elements;
use crate::arrays::{ranges, stored_elements};

pub const FUNCTIONS: &[Function] = &[CONCAT_WITH_SEPARATOR, FORMAT, ARRAY_STRING_CONCAT, PRINTF];

fn text(bytes: &[u8]) -> Expr {
    Scalar::string(bytes).into()
}

/// Joins values as text, with the first argument between them.
/// Example: `concatWithSeparator('-', 'a', 1)` gives `a-1`.
#[scalar(aliases = "concat_ws concatWithSeparatorAssumeInjective")]
fn concat_with_separator(call: &Call) -> Result<Expr> {
    expect_strings(call, 1)?;
    let pieces = call.arguments()[1..].iter().flat_map(|value| [call.arguments()[0].clone(), value.clone()]);
    call.invoke("concat", [text(b"")].into_iter().chain(pieces.skip(1)))
}

/// Fills the values into a template, at each `{}` in turn or at `{0}`, `{1}` and so on. `{{` is a brace.
/// Example: `format('{1}, {0}', 'a', 2)` gives `2, a`.
#[scalar]
fn format(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    let template = call.constant_text(0)?;
    let (mut pieces, mut literal, mut rest) = (Vec::new(), Vec::new(), template.as_bytes());
    let (mut next, mut has_numbers) = (0, false);
    while let Some((&byte, after)) = rest.split_first() {
        if !b"{}".contains(&byte) || after.first() == Some(&byte) {
            literal.push(byte);
            rest = &after[usize::from(b"{}".contains(&byte))..];
            continue;
        }
        let Some(end) = after.iter().position(|&close| close == b'}').filter(|_| byte == b'{') else {
            bail!(BadArguments, "the template of format has a brace without its partner");
        };
        let index = if end == 0 { Some(next) } else { parse_exact::<u32>(&after[..end]).map(|index| index as usize) };
        (next, has_numbers, rest) = (next + usize::from(end == 0), has_numbers || end > 0, &after[end + 1..]);
        let Some(value) = index.and_then(|index| call.arguments().get(index + 1)).filter(|_| next == 0 || !has_numbers)
        else {
            bail!(BadArguments, "the places in the template of format do not match its arguments");
        };
        pieces.extend([text(&std::mem::take(&mut literal)), value.clone()]);
    }
    call.invoke("concat", pieces.into_iter().chain([text(&literal)]))
}

/// Joins the elements of an array that are not NULL as text, perhaps with a separator.
/// Example: `arrayStringConcat([1, NULL, 2], '+')` gives `1+2`.
#[scalar(aliases = "array_to_string")]
fn array_string_concat(call: &Call) -> Result<Expr> {
    call.expect_count(1..=2)?;
    call.expect_each(1.., "a string", DataType::is_string)?;
    let mut arguments = call.arguments().to_vec();
    if call.expect_array(0)?.is_nullable() {
        arguments[0] = without_null_elements(call, call.argument(0)?)?;
    }
    let kernel = Kernel::new(DataType::String, |args| {
        let separators = (args.columns().len() > 1).then(|| texts(args, 1));
        let (ranges, elements) = (ranges(args, 0), stored_elements(args, 0).as_strings());
        <Result<()> as TextOutput>::collect(args.rows(), |row, out| {
            let separator = separators.as_ref().map_or(&[][..], |separators| separators(row));
            check_size(separator.len() * ranges(row).len())?;
            for (index, element) in ranges(row).enumerate() {
                out.extend_from_slice(if index > 0 { separator } else { &[] });
                out.extend_from_slice(elements.get(element));
            }
            Ok(())
        })
    });
    kernel.casting([DataType::array(DataType::String)]).bind(call.name(), arguments)
}

/// Fills numbers and strings into a template, as C's function of this name does.
/// Example: `printf('%s: %05.1f%%', 'load', 7.25)` gives `load: 007.2%`.
#[scalar]
fn printf(call: &Call) -> Result<Kernel> {
    expect_strings(call, 1)?;
    call.expect_each(1.., "a number or a string", |given| given.is_string() || given.is_integer() || given.is_float())?;
    Ok(Kernel::new(DataType::String, |args| {
        let templates = texts(args, 0);
        <Result<()> as TextOutput>::collect(args.rows(), |row, out| {
            let (mut rest, mut values) = (templates(row), args.columns()[1..].iter().map(|column| column.value(row)));
            while let Some(&byte) = rest.split_off_first() {
                if byte != b'%' || rest.first() == Some(&b'%') {
                    rest = &rest[usize::from(byte == b'%')..];
                    out.push(byte);
                    continue;
                }
                let written =
                    Directive::take(&mut rest).zip(values.next()).and_then(|(how, value)| how.write(&value, out));
                written.ok_or_else(|| error!(BadArguments, "the template of printf does not match its arguments"))?;
                check_size(out.len())?;
            }
            if values.next().is_some() {
                bail!(BadArguments, "function printf has more arguments than its template");
            }
            Ok(())
        })
    }))
}

/// What follows a `%`.
struct Directive<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    letter: u8,
}

impl<'a> Directive<'a> {
    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let mut run = |symbols: &[u8]| rest.split_off(..rest.iter().take_while(|byte| symbols.contains(byte)).count());
        let number =
            |digits: &[u8]| if digits.is_empty() { Some(0) } else { parse_exact::<u16>(digits).map(usize::from) };
        let (flags, width) = (run(b"-+ 0#")?, number(run(b"0123456789")?)?);
        let precision = if run(b".")?.is_empty() { None } else { Some(number(run(b"0123456789")?)?.min(1000)) };
        run(b"hlLjzt")?;
        Some(Self { flags, width, precision, letter: *rest.split_off_first()? })
    }

    fn write(&self, value: &Value, out: &mut Vec<u8>) -> Option<()> {
        let has = |flag| self.flags.contains(&flag);
        let is_negative = value.as_float().is_some_and(f64::is_sign_negative);
        let whole = match *value {
            Value::Int(number) => Some(number.unsigned_abs()),
            Value::Large(number) => Some(number),
            _ => None,
        };
        let digits = self.precision.unwrap_or(0);
        let body = match (self.letter.to_ascii_lowercase(), value) {
            (b's', Value::Bytes(text)) => text[..text.len().min(self.precision.unwrap_or(usize::MAX))].to_vec(),
            (b'c', _) => vec![whole? as u8],
            (b'd' | b'i' | b'u', _) => format!("{:0digits$}", whole?).into(),
            (b'o', _) => format!("{}{:0digits$o}", if has(b'#') { "0" } else { "" }, whole?).into(),
            (b'x', _) => format!("{}{:0digits$x}", if has(b'#') { "0x" } else { "" }, whole?).into(),
            (letter, &Value::Float(number)) => float(number.abs(), letter, self.precision.unwrap_or(6))?.into(),
            _ => return None,
        };
        let is_number = value.as_float().is_some();
        let sign =
            [(is_negative, b'-'), (has(b'+'), b'+'), (has(b' '), b' ')].into_iter().find(|sign| sign.0 && is_number);
        let missing = self.width.saturating_sub(body.len() + usize::from(sign.is_some()));
        let (before, zeros) = if has(b'-') {
            (0, 0)
        } else if has(b'0') && is_number {
            (0, missing)
        } else {
            (missing, 0)
        };
        let fill = std::iter::repeat_n;
        out.extend(fill(b' ', before).chain(sign.map(|sign| sign.1)).chain(fill(b'0', zeros)));
        out.extend(if self.letter.is_ascii_uppercase() { body.to_ascii_uppercase() } else { body });
        out.extend(fill(b' ', missing - before - zeros));
        Some(())
    }
}

fn float(number: f64, letter: u8, precision: usize) -> Option<String> {
    let scientific = |places: usize| {
        let text = format!("{number:.places$e}");
        text.split_once('e').and_then(|(digits, power)| Some((digits.to_owned(), power.parse::<i32>().ok()?)))
    };
    let trimmed = |text: String| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
    };
    match letter {
        b'e' | b'f' | b'g' if !number.is_finite() => Some(number.to_string().to_lowercase()),
        b'f' => Some(format!("{number:.precision$}")),
        b'e' => scientific(precision).map(|(digits, power)| format!("{digits}e{power:+03}")),
        b'g' => scientific(precision.max(1) - 1).map(|(digits, power)| match precision.max(1) as i32 - 1 - power {
            places @ 0.. if power >= -4 => trimmed(format!("{number:.0$}", places as usize)),
            _ => format!("{}e{power:+03}", trimmed(digits)),
        }),
        _ => None,
    }
}
