//! Reading JSON values straight into columns.

use std::collections::HashMap;

use base::{Result, bail, error};
use column::text::parse_exact;
use column::{Chunk, ColumnBuilder, DataType, Field, Mask, Value};

use super::tokens::{Tokens, unescape};
use crate::text::kinds::{self, Rules};
use crate::text::scalar::{ScalarReader, misfit};
use crate::text::{Block, Faults, Syntax, excerpt};

/// The reader of one place in the rows.
pub(super) struct Node {
    /// The place's path and type, for errors.
    field: Field,
    is_inferred: bool,
    default: Value,
    /// Reads what is not nested, and what is nested but written as a string.
    scalar: ScalarReader,
    inner: Inner,
}

enum Inner {
    String,
    Scalar,
    Array(Box<Node>),
    Map(Box<[Node; 2]>),
    Tuple(Record),
}

/// The members of an object, or the items of an array that stands for one.
pub(super) struct Record {
    members: Vec<Node>,
    /// The key of each member as it is usually written, with its quotes and colon.
    keys: Vec<Vec<u8>>,
    positions: HashMap<Vec<u8>, usize>,
    /// The member that each item of an array belongs to.
    pub order: Vec<Option<usize>>,
    pub refuses_unknown: bool,
    pub reports_late_keys: bool,
    pub null_is_default: bool,
}

impl Node {
    /// `rules` are those by which the type was inferred, if it was.
    pub fn new(field: Field, rules: Option<Rules>) -> Self {
        let data_type = field.data_type.value_type();
        let part = |name: &str, data_type: &DataType| Self::new(Field::new(name, data_type.clone()), rules);
        let inner = match data_type {
            DataType::String => Inner::String,
            DataType::Array(element) => Inner::Array(Box::new(part(&field.name, element))),
            DataType::Map(entry) => Inner::Map(Box::new([0, 1].map(|index| part(&field.name, &entry.fields()[index])))),
            DataType::Tuple(tuple) => {
                let member = |(index, data_type)| {
                    let name = tuple.names.get(index).cloned().unwrap_or_else(|| format!("{}", index + 1usize));
                    (name.clone(), part(&format!("{}.{name}", field.name), data_type))
                };
                let record = Record::new(tuple.types.iter().enumerate().map(member));
                Inner::Tuple(Record { reports_late_keys: rules.is_some_and(|rules| rules.reports_late_keys), ..record })
            }
            _ => Inner::Scalar,
        };
        let scalar = ScalarReader::new(data_type, rules.map(|rules| rules.held_by(data_type)));
        Self { is_inferred: rules.is_some(), default: field.data_type.default_value(), scalar, inner, field }
    }

    pub fn holding(mut self, held: kinds::Kinds) -> Self {
        self.scalar.held = Some(held);
        self
    }

    fn read(&self, tokens: &mut Tokens, builder: &mut ColumnBuilder) -> Result<()> {
        let first = tokens.peek();
        let start = tokens.at;
        if let Some(null) = ["null", "\"ᴺᵁᴸᴸ\""].iter().find(|null| tokens.data[start..].starts_with(null.as_bytes()))
        {
            tokens.at += null.len();
            builder.push(&self.default);
            return Ok(());
        }
        let builder = match builder {
            ColumnBuilder::Nullable(values, valid) => {
                valid.push(true);
                &mut **values
            }
            other => other,
        };
        let fits = match (&self.inner, first, builder) {
            (Inner::String, b'"', ColumnBuilder::Strings(strings)) => {
                let text = tokens.string()?;
                let raw = &tokens.data[text.range];
                if text.has_escapes {
                    strings.push_with(|out| unescape(raw, out))
                } else {
                    strings.push(raw)
                }
                true
            }
            (Inner::String, _, ColumnBuilder::Strings(strings)) => {
                let text = &tokens.data[tokens.skip_value()?];
                strings.push(text);
                matches!(first, b'{' | b'[' | b'-' | b'0'..=b'9') || kinds::of_bare(text) != kinds::TEXT
            }
            (Inner::Array(element), b'[', ColumnBuilder::Lists(elements, offsets)) => {
                tokens.items(*b"[]", |tokens| element.read(tokens, elements))?;
                offsets.push(elements.len() as u32);
                true
            }
            (Inner::Map(entry), b'{', ColumnBuilder::Lists(entries, offsets)) => {
                let ColumnBuilder::Tuples(parts, count) = &mut **entries else { unreachable!("entries are tuples") };
                tokens.items(*b"{}", |tokens| {
                    entry[0].read(tokens, &mut parts[0])?;
                    tokens.expect(b':')?;
                    *count += 1;
                    entry[1].read(tokens, &mut parts[1])
                })?;
                offsets.push(*count as u32);
                true
            }
            (Inner::Tuple(record), b'{' | b'[', ColumnBuilder::Tuples(fields, rows)) => {
                record.read(tokens, fields, *rows, Some, |_| {})?;
                *rows += 1;
                true
            }
            (_, b'"', builder) => {
                let text = tokens.string()?;
                let is_number = self.scalar.held.is_some_and(|held| held & kinds::INTEGER != 0);
                (!is_number && self.scalar.read_quickly(tokens.data, text.range.clone(), builder))
                    || self.scalar.read(&tokens.text(&text), kinds::of_quoted, builder)
            }
            (Inner::Scalar, ..b'[' | b'a'..=b'z', builder) => {
                let word = tokens.word()?;
                self.scalar.read_quickly(tokens.data, word.clone(), builder)
                    || self.read_word(&tokens.data[word], builder)
            }
            _ => tokens.skip_value().map(|_| false)?,
        };
        if fits {
            return Ok(());
        }
        let text = &tokens.data[start..tokens.at];
        tokens.at = start;
        Err(misfit(&self.field, self.is_inferred, text))
    }

    fn read_word(&self, word: &[u8], builder: &mut ColumnBuilder) -> bool {
        match word {
            b"true" => self.scalar.read(b"1", |_| kinds::BOOL, builder),
            b"false" => self.scalar.read(b"0", |_| kinds::BOOL, builder),
            _ if !self.is_inferred
                && self.field.data_type.value_type().is_date()
                && let Some(days) = parse_exact::<u16>(word) =>
            {
                builder.push(&Value::Int(days.into()));
                true
            }
            _ => self.scalar.read(word, kinds::of_number, builder),
        }
    }
}

impl Record {
    pub fn new(members: impl IntoIterator<Item = (String, Node)>) -> Self {
        let (names, members): (Vec<String>, Vec<Node>) = members.into_iter().unzip();
        Self {
            keys: names.iter().map(|name| written_key(name)).collect(),
            order: (0..names.len()).map(Some).collect(),
            positions: names.into_iter().map(String::into_bytes).zip(0..).collect(),
            members,
            refuses_unknown: false,
            reports_late_keys: false,
            null_is_default: true,
        }
    }

    pub fn position(&self, name: &[u8]) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Appends row number `row` to the builders. `slot` says which builder a member has, if it is wanted, and
    /// `omit` is told each member that takes its default.
    #[inline]
    fn read(
        &self,
        tokens: &mut Tokens,
        builders: &mut [ColumnBuilder],
        row: usize,
        slot: impl Fn(usize) -> Option<usize>,
        mut omit: impl FnMut(usize),
    ) -> Result<()> {
        let (mut filled, reports_late_keys) = (0, self.reports_late_keys && builders.len() == self.members.len());
        let mut read_member = |member: Option<usize>, tokens: &mut Tokens| match member.zip(member.and_then(&slot)) {
            Some((member, _)) if tokens.peek() == b'n' && !self.members[member].field.data_type.is_nullable() => {
                let (node, text) = (&self.members[member], &tokens.data[tokens.word()?]);
                let is_default = text == b"null" && (self.null_is_default || node.is_inferred);
                if is_default { Ok(()) } else { Err(misfit(&node.field, node.is_inferred, text)) }
            }
            Some((member, slot)) if has_rows(&builders[slot], row) => {
                filled += 1;
                self.members[member].read(tokens, &mut builders[slot])
            }
            Some((member, _)) => bail!(IncorrectData, "`{}` is given twice", self.members[member].field.name),
            None => tokens.skip_value().map(drop),
        };
        let mut next = 0;
        if tokens.peek() == b'[' {
            tokens.items(*b"[]", |tokens| {
                next += 1;
                read_member(self.order.get(next - 1).copied().flatten(), tokens)
            })?;
            if next != self.order.len() {
                bail!(CannotParseInputAssertionFailed, "an array has {next} items, not {}", self.order.len());
            }
        } else {
            tokens.items(
                *b"{}",
                #[inline(always)]
                |tokens| {
                    let member = self.find_member(tokens, next, reports_late_keys)?;
                    next = member.map_or(next, |member| member + 1);
                    read_member(member, tokens)
                },
            )?;
        }
        if filled < builders.len() {
            for (member, slot) in (0..self.members.len()).filter_map(|member| Some((member, slot(member)?))) {
                if has_rows(&builders[slot], row) {
                    builders[slot].push(&self.members[member].default);
                    omit(member);
                }
            }
        }
        Ok(())
    }

    /// Reads a key, which most often is the one after the last.
    #[inline(always)]
    fn find_member(&self, tokens: &mut Tokens, likely: usize, reports_late_keys: bool) -> Result<Option<usize>> {
        if let Some(key) = self.keys.get(likely).filter(|key| tokens.data[tokens.at..].starts_with(key)) {
            tokens.at += key.len();
            return Ok(Some(likely));
        }
        let key = tokens.key()?;
        match self.position(&key) {
            None if reports_late_keys => {
                let error =
                    error!(CannotExtractTableStructure, "the key {} is in none of the first rows", excerpt(&key));
                Err(error
                    .with_hint("declare the columns, or raise `input_format_max_rows_to_read_for_schema_inference`"))
            }
            None if self.refuses_unknown => bail!(IncorrectData, "the key {} is not a column", excerpt(&key)),
            position => Ok(position),
        }
    }
}

pub(super) fn written_key(name: &str) -> Vec<u8> {
    format!("\"{}\":", name.replace('\\', r"\\").replace('"', "\\\"")).into_bytes()
}

/// Like comparing `len`, without its division.
#[inline(always)]
fn has_rows(builder: &ColumnBuilder, rows: usize) -> bool {
    match builder {
        ColumnBuilder::Numbers(primitive, buffer) => buffer.len() == rows * primitive.bytes(),
        ColumnBuilder::Nullable(_, valid) => valid.len() == rows,
        other => other.len() == rows,
    }
}

impl Syntax for Record {
    fn parse(&self, block: &Block, columns: &[usize], faults: &Faults) -> Result<Chunk> {
        let count = self.members.len();
        let (mut slots, mut builders, mut omitted) = (vec![None; count], Vec::new(), vec![Vec::new(); count]);
        for member in columns.iter().map(|column| column % count) {
            slots[member].get_or_insert_with(|| {
                builders.push(ColumnBuilder::new(&self.members[member].field.data_type));
                builders.len() - 1
            });
        }
        let (mut tokens, mut rows) = (Tokens::new(&block.data), 0);
        while tokens.has_row() {
            let start = tokens.at;
            match self.read(
                &mut tokens,
                &mut builders,
                rows,
                |member| slots[member],
                |member| omitted[member].push(rows),
            ) {
                Ok(()) => rows += 1,
                Err(error) => {
                    faults.report(block.locate(error, tokens.at))?;
                    builders.iter_mut().for_each(|builder| builder.truncate(rows));
                    tokens.at = start;
                    if tokens.skip_value().is_err() || block.data[start] != b'{' {
                        tokens.at =
                            memchr::memchr(b'\n', &block.data[start..]).map_or(block.data.len(), |at| start + at);
                    }
                }
            }
        }
        let built = Vec::from_iter(builders.into_iter().map(ColumnBuilder::finish));
        let column = |&column: &usize| match slots.get(column) {
            Some(slot) => built[slot.expect("a builder for each wanted column")].clone(),
            None => Mask::from_positions(rows, omitted[column - count].iter().copied()).into(),
        };
        Ok(Chunk::new(columns.iter().map(column).collect(), rows))
    }

    fn names_each_value(&self) -> bool {
        true
    }

    fn marks_omissions(&self) -> bool {
        true
    }
}
