//! A set of hashes that may be kept under two hash functions.
//!
//! States that count distinct texts are stored under a hash function of our own, and ClickHouse's are under another. Neither can
//! be turned into the other. So a state that is made to be kept has both sets, and can be merged with either kind.

use base::{Result, bail};
use column::DataType;

use super::State;

/// No set is saved with these first bytes. Without them, a state has only the set under our own function.
const MARK: [u8; 2] = [0x80, 0];

#[derive(Default)]
pub struct Twofold<S, P = S> {
    pub own: S,
    /// Under ClickHouse's function.
    pub portable: P,
    /// Whether some values are missing from each.
    pub lacks_own: bool,
    pub lacks_portable: bool,
}

impl<S> Twofold<S> {
    /// Whether ClickHouse's `uniq` has other hashes of a type than our own, and ones that we can compute.
    pub fn is_for_uniq(given: &DataType) -> bool {
        let is_short_and_signed = given
            .primitive()
            .is_some_and(|primitive| primitive.is_signed() && !primitive.is_float() && primitive.bytes() < 8);
        is_short_and_signed && !given.is_decimal() || matches!(given, DataType::String | DataType::FixedString(_))
    }

    /// The set that has all values.
    pub fn whole(&self) -> Result<&S> {
        match (self.lacks_portable, self.lacks_own) {
            (false, _) => Ok(&self.portable),
            (_, false) => Ok(&self.own),
            _ => bail!(
                IncorrectData,
                "a state from ClickHouse cannot be merged with one that granula 0.1.0 made, since their hashes differ"
            ),
        }
    }
}

impl<S: State + Default> Twofold<S> {
    pub fn portable(set: S) -> Self {
        Self { portable: set, lacks_own: true, ..Self::default() }
    }

    pub fn load_portable(input: &mut &[u8], is_empty: impl Fn(&S) -> bool) -> Result<S> {
        let state = Self::load(input)?;
        if state.lacks_portable && (state.lacks_own || !is_empty(&state.own)) {
            let error =
                base::error!(NotImplemented, "a state that granula 0.1.0 made has other hashes than ClickHouse's");
            return Err(error.with_hint("compute it again from its rows"));
        }
        Ok(state.portable)
    }
}

impl<S: State + Default, P: State + Default> State for Twofold<S, P> {
    fn save(&self, out: &mut Vec<u8>) {
        out.extend(MARK);
        (self.lacks_own, self.lacks_portable).save(out);
        self.own.save(out);
        self.portable.save(out);
    }

    fn load(input: &mut &[u8]) -> Result<Self> {
        let Some(rest) = input.strip_prefix(&MARK) else {
            return Ok(Self { own: S::load(input)?, lacks_portable: true, ..Self::default() });
        };
        *input = rest;
        let (lacks_own, lacks_portable) = State::load(input)?;
        Ok(Self { own: S::load(input)?, portable: P::load(input)?, lacks_own, lacks_portable })
    }

    fn heap_size(&self) -> usize {
        self.own.heap_size() + self.portable.heap_size()
    }
}
