//! Pairs of keys and values in loosely structured text, such as a line of a log. What is not a pair is passed over.

use base::{Result, bail};
use column::{Column, DataType, StringsBuilder};
use expr::function::limits::check_length;
use expr::{Call, Function, Kernel};

use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The map of the pairs in a text. Further arguments are what stands between a key and its value (`:`), the
    /// characters between pairs (` ,;`), the quote (`"`), and what a quote within a word does: `'promote'` begins a
    /// quoted text, `'accept'` is an ordinary character, and `'invalid'` drops the pair.
    /// Example: `extractKeyValuePairs('a=1 noise b="x y"', '=')` gives `{'a':'1','b':'x y'}`.
    "extractKeyValuePairs" => kernel(|call| extract(call, false)).aliases("str_to_map mapFromString");
    /// Like `extractKeyValuePairs`, and decodes backslash escapes.
    /// Example: `extractKeyValuePairsWithEscaping('a:1\\x32')` gives `{'a':'12'}`.
    "extractKeyValuePairsWithEscaping" => kernel(|call| extract(call, true));
};

/// What a byte means.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain,
    Assignment,
    Separator,
    Quote,
    Escape,
}

/// What a quote does within a key or value that did not begin with one.
#[derive(Clone, Copy)]
enum StrayQuote {
    Accept,
    Invalid,
    Promote,
}

/// How a key or value was written.
#[derive(PartialEq)]
enum Spelling {
    Bare,
    Quoted,
}

struct Syntax {
    roles: [Role; 256],
    stray_quote: StrayQuote,
}

impl Syntax {
    fn new(call: &Call, has_escapes: bool) -> Result<Self> {
        let mut roles = [Role::Plain; 256];
        if has_escapes {
            roles[usize::from(b'\\')] = Role::Escape;
        }
        let option = |index: usize, default: &str| -> Result<String> {
            let given = if index < call.count() { call.constant_text(index)? } else { String::new() };
            Ok(if given.is_empty() { default.to_owned() } else { given })
        };
        let characters = [(1, ":", Role::Assignment, 1), (2, " ,;", Role::Separator, 8), (3, "\"", Role::Quote, 1)];
        for (index, default, role, most) in characters {
            let given = option(index, default)?;
            if given.len() > most {
                bail!(BadArguments, "argument {} of function {} is longer than {most}", index + 1, call.name());
            }
            for byte in given.bytes() {
                let earlier = std::mem::replace(&mut roles[usize::from(byte)], role);
                if earlier != Role::Plain && earlier != role {
                    bail!(BadArguments, "`{}` has two meanings for function {}", byte.escape_ascii(), call.name());
                }
            }
        }
        let stray_quote = match option(4, "promote")?.to_ascii_lowercase().as_str() {
            "accept" => StrayQuote::Accept,
            "invalid" => StrayQuote::Invalid,
            "promote" => StrayQuote::Promote,
            other => bail!(BadArguments, "a quote within a word is 'accept', 'invalid' or 'promote', not `{other}`"),
        };
        Ok(Self { roles, stray_quote })
    }

    fn next_role(&self, text: &[u8]) -> Option<Role> {
        text.first().map(|&byte| self.roles[usize::from(byte)])
    }

    /// Takes bytes from the front of `text` while their roles pass the test.
    #[inline]
    fn take_while<'a>(&self, text: &mut &'a [u8], test: impl Fn(Role) -> bool) -> &'a [u8] {
        let length = text.iter().position(|&byte| !test(self.roles[usize::from(byte)])).unwrap_or(text.len());
        let taken;
        (taken, *text) = text.split_at(length);
        taken
    }

    /// Takes the next pair, or else steps over some noise. One with quotes or escapes is decoded into `scratch`.
    #[inline]
    fn next_pair<'a: 'b, 'b>(&self, text: &mut &'a [u8], scratch: &'b mut [Vec<u8>; 2]) -> Option<[&'b [u8]; 2]> {
        self.take_while(text, |role| !matches!(role, Role::Plain | Role::Quote));
        let mut rest = *text;
        let key = self.take_while(&mut rest, |role| role == Role::Plain);
        if self.next_role(rest) == Some(Role::Assignment) {
            rest = &rest[1..];
            let value = self.take_while(&mut rest, |role| role == Role::Plain);
            if matches!(self.next_role(rest), None | Some(Role::Separator)) {
                *text = rest;
                return Some([key, value]);
            }
        }
        let [key, value] = scratch;
        self.decode_pair(text, key, value)?;
        Some([key, value])
    }

    fn decode_pair(&self, text: &mut &[u8], key: &mut Vec<u8>, value: &mut Vec<u8>) -> Option<()> {
        if self.read_part(text, true, key)? == Spelling::Quoted {
            if key.is_empty() || self.next_role(text)? != Role::Assignment {
                return None;
            }
            *text = &text[1..];
        }
        if self.next_role(text) == Some(Role::Escape) {
            return None;
        }
        if self.read_part(text, false, value)? == Spelling::Quoted {
            self.take_while(text, |role| role != Role::Separator);
        }
        Some(())
    }

    /// Reads a key or a value, and the byte that ends it.
    fn read_part(&self, text: &mut &[u8], is_key: bool, out: &mut Vec<u8>) -> Option<Spelling> {
        out.clear();
        let mut is_quoted = self.next_role(text) == Some(Role::Quote);
        *text = &text[usize::from(is_quoted)..];
        loop {
            out.extend_from_slice(self.take_while(text, |role| role == Role::Plain));
            let role = self.next_role(text);
            let length = match role {
                Some(Role::Escape) if text.get(1) == Some(&b'x') => 4,
                Some(Role::Escape) => 2,
                _ => 1,
            };
            let (Some(role), Some(special)) = (role, text.split_off(..length)) else {
                // Only a bare value may end with the text.
                *text = &[];
                return (!is_key && !is_quoted).then_some(Spelling::Bare);
            };
            match (role, self.stray_quote) {
                (Role::Escape, _) => text::unescape(special, out),
                (Role::Quote, _) if is_quoted => return Some(Spelling::Quoted),
                _ if is_quoted => out.extend_from_slice(special),
                (Role::Quote, StrayQuote::Invalid) => return None,
                (Role::Quote, StrayQuote::Promote) => {
                    out.clear();
                    is_quoted = true;
                }
                (Role::Assignment, _) if is_key => return Some(Spelling::Bare),
                (Role::Separator, _) => return (!is_key).then_some(Spelling::Bare),
                _ => out.extend_from_slice(special),
            }
        }
    }
}

fn extract(call: &Call, has_escapes: bool) -> Result<Kernel> {
    call.expect_count(1..=5)?;
    super::expect_strings(call, 1)?;
    let syntax = Syntax::new(call, has_escapes)?;
    let most_pairs = call.settings.extract_key_value_pairs_max_pairs_per_row as usize;
    Ok(Kernel::new(DataType::map(DataType::String, DataType::String), move |args| {
        let mut keys = StringsBuilder::default();
        let mut values = StringsBuilder::default();
        let mut offsets = vec![0];
        let mut scratch = Default::default();
        for mut text in args.strings(0).iter() {
            let first = keys.len();
            while !text.is_empty() {
                if let Some([key, value]) = syntax.next_pair(&mut text, &mut scratch) {
                    keys.push(key);
                    values.push(value);
                }
            }
            if most_pairs > 0 && keys.len() - first > most_pairs {
                bail!(
                    LimitExceeded,
                    "a text has more than extract_key_value_pairs_max_pairs_per_row = {most_pairs} pairs"
                );
            }
            offsets.push(check_length(keys.len())?);
        }
        let pairs = keys.len();
        Ok(Column::lists(offsets, Column::tuples([keys.finish().into(), values.finish().into()], pairs)))
    }))
}
