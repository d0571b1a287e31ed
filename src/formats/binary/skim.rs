//! Finding where the rows of RowBinary end, which takes a fraction of the time that decoding them does.

use column::binary::read_varint;
use column::{DataType, Header};

/// How to step over a value.
enum Step {
    Fixed(usize),
    String,
    Nullable(Vec<Step>),
    Array(Vec<Step>),
}

pub(super) struct Skimmer(Vec<Step>);

impl Skimmer {
    /// `None` if some value must be decoded to find its end.
    pub fn new(header: &Header) -> Option<Self> {
        steps_of(header.iter().map(|field| &field.data_type)).map(Self)
    }

    /// How many whole rows `bytes` begin with, up to `most`, and the bytes in those.
    pub fn whole_rows(&self, bytes: &[u8], most: usize) -> (usize, usize) {
        let rests = std::iter::successors(skip(&self.0, bytes), |rest| skip(&self.0, rest));
        rests.take(most).fold((0, 0), |(rows, _), rest| (rows + 1, bytes.len() - rest.len()))
    }
}

/// `None` also for values that take no bytes, so that any count of them soon runs into the end of the input.
fn steps_of<'a>(types: impl IntoIterator<Item = &'a DataType>) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    types.into_iter().try_for_each(|data_type| add_steps(data_type, &mut steps))?;
    Some(steps).filter(|steps| !steps.is_empty())
}

fn add_steps(data_type: &DataType, steps: &mut Vec<Step>) -> Option<()> {
    let step = match data_type.value_type() {
        value if value.is_mixed() || value.is_nothing() || matches!(value, DataType::Json(_)) => return None,
        value if data_type.is_nullable() => Step::Nullable(steps_of([value])?),
        value if let Some(element) = value.element() => Step::Array(steps_of([element])?),
        value if !value.fields().is_empty() => {
            return value.fields().iter().try_for_each(|field| add_steps(field, steps));
        }
        DataType::String => Step::String,
        DataType::FixedString(length @ 1..) => Step::Fixed(*length as usize),
        DataType::Number256(_) => Step::Fixed(32),
        value => Step::Fixed(value.width().filter(|&width| width > 0)?),
    };
    match (steps.last_mut(), step) {
        (Some(Step::Fixed(before)), Step::Fixed(width)) => *before += width,
        (_, step) => steps.push(step),
    }
    Some(())
}

/// What follows the values, if they are all there.
fn skip<'a>(steps: &[Step], mut bytes: &'a [u8]) -> Option<&'a [u8]> {
    for step in steps {
        bytes = match (step, bytes) {
            (Step::Fixed(width), _) => bytes.get(*width..)?,
            (Step::String, [length @ ..0x80, rest @ ..]) => rest.get(usize::from(*length)..)?,
            (Step::String, _) => {
                let length = read_varint(&mut bytes).ok()?;
                bytes.get(usize::try_from(length).ok()?..)?
            }
            (Step::Nullable(value), [0, rest @ ..]) => skip(value, rest)?,
            (Step::Nullable(_), _) => bytes.get(1..)?,
            (Step::Array(element), _) => {
                let count = read_varint(&mut bytes).ok()?;
                (0..count).try_fold(bytes, |rest, _| skip(element, rest))?
            }
        };
    }
    Some(bytes)
}
