//! The templates of C's `printf`.

use base::{Result, bail, error};
use column::{DataType, Value};
use expr::function::limits::check_size;
use expr::function::row::write_texts;
use expr::{Call, Function, Kernel, scalar};
use text::parse_exact;

use super::{character_count, character_offset, expect_strings, texts};

pub const FUNCTIONS: &[Function] = &[PRINTF];

/// Fills numbers and strings into a template, as C's function of this name does.
/// Example: `printf('%s: %05.1f%%', 'load', 7.25)` gives `load: 007.2%`.
#[scalar]
fn printf(call: &Call) -> Result<Kernel> {
    expect_strings(call, 1)?;
    call.expect_each(1.., "a number or a string", |given| given.is_string() || given.is_integer() || given.is_float())?;
    Ok(Kernel::new(DataType::String, |args| {
        let templates = texts(args, 0);
        write_texts(args.rows(), |row, out| {
            let mut rest = templates(row);
            let mut values = args.columns()[1..].iter().map(|column| column.value(row));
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
        let flags = run(b"-+ 0#")?;
        let width = number(run(b"0123456789")?)?;
        let precision = if run(b".")?.is_empty() { None } else { Some(number(run(b"0123456789")?)?.min(1000)) };
        run(b"hlLjzt")?;
        Some(Self { flags, width, precision, letter: *rest.split_off_first()? })
    }

    fn write(&self, value: &Value, out: &mut Vec<u8>) -> Option<()> {
        let has = |flag| self.flags.contains(&flag);
        let is_unsigned = b"uox".contains(&self.letter.to_ascii_lowercase());
        let is_negative = !is_unsigned && value.as_float().is_some_and(f64::is_sign_negative);
        let whole = match *value {
            Value::Int(negative @ ..0) if is_unsigned => Some((negative as u64).into()),
            Value::Int(number) => Some(number.unsigned_abs()),
            Value::Large(number) => Some(number),
            _ => None,
        };
        let digits = self.precision.unwrap_or(0);
        let body = match (self.letter.to_ascii_lowercase(), value) {
            (b's', Value::Bytes(text)) => text[..character_offset(text, self.precision.unwrap_or(usize::MAX))].to_vec(),
            (b'c', _) => vec![whole? as u8],
            (b'd' | b'i' | b'u', _) => format!("{:0digits$}", whole?).into(),
            (b'o', _) => format!("{}{:0digits$o}", if has(b'#') { "0" } else { "" }, whole?).into(),
            (b'x', _) => format!("{}{:0digits$x}", if has(b'#') { "0x" } else { "" }, whole?).into(),
            (b'a', &Value::Float(number)) if self.precision.is_none() => hexadecimal(number.abs()).into(),
            (letter, &Value::Float(number)) => float(number.abs(), letter, self.precision.unwrap_or(6))?.into(),
            _ => return None,
        };
        let is_number = value.as_float().is_some();
        let sign =
            [(is_negative, b'-'), (has(b'+'), b'+'), (has(b' '), b' ')].into_iter().find(|sign| sign.0 && is_number);
        let missing = self.width.saturating_sub(character_count(&body) + usize::from(sign.is_some()));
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

/// Such as `0x1.8p+1` for 3.
fn hexadecimal(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    let bits = number.to_bits();
    let power = if number == 0.0 { 0 } else { ((bits >> 52) as i32).max(1) - 1023 };
    let digits = format!("{}.{:013x}", u8::from(number.is_normal()), bits & ((1 << 52) - 1));
    format!("0x{}p{power:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// A number as C writes it for `%e`, `%f` or `%g`.
pub(crate) fn float(number: f64, letter: u8, precision: usize) -> Option<String> {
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
