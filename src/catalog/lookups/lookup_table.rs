//! The rows of a dictionary or a Join table, in memory and with an index of their keys.

use std::sync::Arc;

use base::{Result, bail, error};
use column::kernels::{RowComparator, SortOrder, sort_permutation};
use column::keys::KeyIndex;
use column::{Chunk, Column, DataType, Dictionary, Field, Scalar};
use expr::cast::CastMode;
use expr::{Args, Expr, Kernel};
use functions::Regions;
use syntax::ast::{self, TableSource};

use super::prefixes::{self, Prefixes};
use super::regexp_tree::{RegexpTree, node_fields};
use crate::Compiler;
use crate::dictionary::{Search, attribute_names};
use crate::{Key, Kind, Stored};

pub const FIND_ROW: &str = "lookupRow";

pub struct LookupTable {
    name: Key,
    pub(super) fields: Vec<Field>,
    /// Each has one row more, with its default, which a key that is missing finds.
    pub(super) columns: Vec<Arc<Column>>,
    pub(super) rows: u32,
    /// Positions among the columns.
    pub(super) keys: Vec<usize>,
    attributes: Vec<usize>,
    index: Index,
}

enum Index {
    /// The number of a key is that of its row.
    Keys(KeyIndex),
    Ranges(KeyIndex, Ranges),
    Prefixes(Prefixes),
    Polygons(Regions),
    /// It has the values too, so the columns hold only the defaults.
    Patterns(Arc<RegexpTree>),
}

struct Ranges {
    /// The columns with the start and the end. NULL leaves that end open.
    ends: [usize; 2],
    /// For each key, its rows in the order in which they are tried.
    rows: Vec<Vec<u32>>,
}

impl LookupTable {
    pub fn load(compiler: &Compiler, table: &Stored) -> Result<Self> {
        let definition = &table.definition;
        let fields = table.definition.fields.clone();
        let positions = |names: Vec<String>| Vec::from_iter(names.iter().filter_map(|name| definition.position(name)));
        let named =
            |names: &mut dyn Iterator<Item = &ast::Name>| positions(names.map(|name| name.text.clone()).collect());
        let (keys, attributes, ends, prefers_latest) = match &definition.kind {
            Kind::Dictionary(dictionary) => (
                named(&mut dictionary.primary_key.iter()),
                named(&mut attribute_names(dictionary)),
                named(&mut dictionary.range.iter().flatten()),
                dictionary
                    .layout
                    .option("RANGE_LOOKUP_STRATEGY")
                    .is_some_and(|way| planner::setting_text(way) == "max"),
            ),
            _ => {
                let keys = positions(
                    definition.lookup_key()?.iter().flatten().filter_map(ast::Expr::as_dotted_name).collect(),
                );
                (keys, (0..fields.len()).collect(), Vec::new(), false)
            }
        };
        let search =
            if let Kind::Dictionary(dictionary) = &definition.kind { Search::of(dictionary) } else { Search::Key };
        let mut rows =
            all_rows(compiler, table, &if search == Search::Pattern { node_fields() } else { fields.clone() })?;
        for &key in keys.iter().filter(|_| search != Search::Pattern) {
            rows = rows.columns[key].validity().map_or(rows.clone(), |valid| rows.filter(&valid));
        }
        let key_types = Vec::from_iter(keys.iter().map(|&key| fields[key].data_type.value_type().plain()));
        let key_columns = |rows: &Chunk| Vec::from_iter(keys.iter().map(|&key| rows.columns[key].without_nulls()));
        let index = match (search, &ends[..]) {
            (Search::Key, &[start, end]) => {
                let mut index = KeyIndex::new(&key_types);
                let numbers = index.insert(&key_columns(&rows), rows.rows);
                Index::Ranges(index, Ranges::new([start, end], &rows, &numbers, prefers_latest))
            }
            (Search::Key, _) => {
                let mut index = KeyIndex::new(&key_types);
                rows = rows.filter(&index.insert_new(&key_columns(&rows), rows.rows));
                Index::Keys(index)
            }
            (Search::Prefix, _) => Index::Prefixes(Prefixes::new(key_columns(&rows)[0].flat().as_strings())?),
            (Search::Polygon, _) => Index::Polygons(Regions::new(&key_columns(&rows)[0], &key_types[0])?),
            (Search::Pattern, _) => {
                let tree = RegexpTree::new(&rows)?;
                rows = Chunk::new(fields.iter().map(|field| field.data_type.default_column(0)).collect(), 0);
                Index::Patterns(Arc::new(tree))
            }
        };
        // The prefix or the polygon that was found is worth asking for.
        let found_keys = if matches!(search, Search::Prefix | Search::Polygon) { &keys[..] } else { &[] };
        let attributes = [&attributes, found_keys].concat();
        let mut columns = Vec::new();
        for ((values, field), column) in rows.columns.iter().zip(&fields).zip(&definition.schema.columns) {
            let default = match column.default.as_ref().filter(|_| definition.is_dictionary()) {
                Some(default) => {
                    let _zone = definition.zone()?.pin();
                    compiler.bind(&default.value, &[])?.cast(&field.data_type)?.evaluate()?.to_column(1)
                }
                None => field.data_type.default_column(1),
            };
            columns.push(Arc::new(Column::concat([&*values.flat(), &*default.flat()]).into_flat().compact()));
        }
        Ok(Self { name: table.key.clone(), fields, columns, rows: rows.rows as u32, keys, attributes, index })
    }

    pub fn row_count(&self) -> u64 {
        self.tree().map_or(self.rows.into(), |tree| tree.len() as u64)
    }

    pub(super) fn has_ranges(&self) -> bool {
        matches!(self.index, Index::Ranges(..))
    }

    pub(super) fn tree(&self) -> Option<&Arc<RegexpTree>> {
        if let Index::Patterns(tree) = &self.index { Some(tree) } else { None }
    }

    /// Calls are told apart by their arguments, so each has the table's name among them.
    pub(super) fn label(&self) -> Expr {
        Scalar::string(self.name.to_string()).into()
    }

    /// The number of the row that has these keys and, if there are ranges, holds the value after them.
    pub(super) fn find(self: &Arc<Self>, given: Vec<Expr>) -> Result<Expr> {
        let type_of = |&column: &usize| self.fields[column].data_type.value_type().clone();
        let wanted = match &self.index {
            Index::Keys(_) => self.keys.iter().map(type_of).collect(),
            Index::Ranges(_, ranges) => self.keys.iter().chain(&ranges.ends[..1]).map(type_of).collect(),
            Index::Prefixes(_) => vec![DataType::Ipv6],
            Index::Polygons(_) => vec![DataType::FLOAT64; 2],
            Index::Patterns(_) => bail!(UnsupportedMethod, "a text has no one row in the REGEXP_TREE `{}`", self.name),
        };
        if given.len() != wanted.len() {
            bail!(
                NumberOfArgumentsDoesntMatch,
                "a lookup in `{}` takes {} values, not {}",
                self.name,
                wanted.len(),
                given.len()
            );
        }
        let mut arguments = vec![self.label()];
        for (value, wanted) in given.into_iter().zip(&wanted) {
            let is_address = matches!(self.index, Index::Prefixes(_));
            arguments.push(if is_address { prefixes::address(value)? } else { converted(value, wanted)? });
        }
        let table = self.clone();
        Ok(Kernel::new(DataType::UINT32, move |args| Ok(table.rows_of(args).into())).call(FIND_ROW, arguments))
    }

    fn rows_of(&self, args: &Args) -> Vec<u32> {
        let numbers = |index: &KeyIndex| index.find(&args.columns()[1..=self.keys.len()], args.rows());
        let or_default = |row: Option<usize>| row.map_or(self.rows, |row| row as u32);
        match &self.index {
            Index::Keys(index) => numbers(index).into_iter().map(|number| self.rows.min(number)).collect(),
            Index::Ranges(index, ranges) => self.rows_in_ranges(ranges, numbers(index), args.flat(1 + self.keys.len())),
            Index::Prefixes(index) => args.numbers(1).iter().map(|&address| or_default(index.find(address))).collect(),
            Index::Polygons(index) => {
                args.numbers(1).iter().zip(args.numbers(2)).map(|(&x, &y)| or_default(index.find(x, y))).collect()
            }
            Index::Patterns(_) => unreachable!("`find` refuses a tree"),
        }
    }

    /// Turns the number of each key into that of its row whose range holds the point.
    fn rows_in_ranges(&self, Ranges { ends, rows }: &Ranges, mut numbers: Vec<u32>, points: &Column) -> Vec<u32> {
        let valid = ends.map(|end| self.columns[end].validity());
        let ends = ends.map(|end| self.columns[end].without_nulls());
        let [with_start, with_end] =
            ends.each_ref().map(|end| RowComparator::new([(end, points, SortOrder::ASCENDING)]));
        let is_open = |end: usize, row: usize| valid[end].as_ref().is_some_and(|valid| !valid.get(row));
        for (point, number) in numbers.iter_mut().enumerate() {
            let holds = |&row: &usize| {
                (is_open(0, row) || with_start.compare(row, point).is_le())
                    && (is_open(1, row) || with_end.compare(row, point).is_ge())
            };
            let mut candidates = rows.get(*number as usize).into_iter().flatten().map(|&row| row as usize);
            *number = candidates.find(holds).map_or(self.rows, |row| row as u32);
        }
        numbers
    }

    /// Whether [`find`](Self::find) has found a row.
    pub(super) fn is_found(&self, row: Expr) -> Expr {
        let missing = Scalar::new(column::Value::Int(self.rows.into()), DataType::UINT32);
        Expr::compare(column::kernels::Comparison::NotEquals, row, missing.into())
    }

    /// The position of an attribute among the columns.
    pub(super) fn attribute(&self, name: &str) -> Result<usize> {
        let names = self.attributes.iter().map(|&column| &self.fields[column].name);
        let position = names.clone().position(|known| known == name);
        let missing = || error!(BadArguments, "`{}` has no attribute `{name}`", self.name).suggest(name, names);
        position.map(|position| self.attributes[position]).ok_or_else(missing)
    }

    pub(super) fn value(&self, attribute: &str, row: Expr) -> Result<Expr> {
        let column = self.attribute(attribute)?;
        let field = &self.fields[column];
        let entries = self.columns[column].clone();
        let take = Kernel::new(field.data_type.clone(), move |args| {
            let codes = args.numbers::<u32>(2);
            // A few strings stay a dictionary, so that what follows works on each just once.
            Ok(match &*entries {
                Column::Strings(_) if entries.len() <= codes.len() / 4 => {
                    Column::Dictionary(Dictionary { codes: codes.to_vec().into(), entries: entries.clone() })
                }
                _ => entries.take(codes),
            })
        });
        Ok(take.call("lookupValue", vec![self.label(), Scalar::string(attribute).into(), row]))
    }
}

impl Ranges {
    /// Of ranges that overlap, the one that starts first wins, or else the one that starts last.
    fn new(ends: [usize; 2], chunk: &Chunk, keys: &[u32], descending: bool) -> Self {
        let start = SortOrder { descending, nulls_first: !descending };
        let end = SortOrder { descending, nulls_first: descending };
        let order = sort_permutation(
            &[(&chunk.columns[ends[0]], start), (&chunk.columns[ends[1]], end)],
            chunk.rows,
            usize::MAX,
        );
        let mut rows = vec![Vec::new(); keys.iter().max().map_or(0, |&last| last as usize + 1)];
        order.into_iter().for_each(|row| rows[keys[row as usize] as usize].push(row));
        Self { ends, rows }
    }
}

/// A number that does not fit is an error, where a plain cast would find another key's row.
pub(super) fn converted(value: Expr, to: &DataType) -> Result<Expr> {
    let mode = if to.is_integer() { CastMode::Accurate } else { CastMode::Plain };
    let to = if value.data_type().is_nullable() { to.plain().nullable() } else { to.plain() };
    if *value.data_type() == to { Ok(value) } else { value.cast_with(&to, mode) }
}

fn all_rows(compiler: &Compiler, table: &Stored, fields: &[Field]) -> Result<Chunk> {
    let names = fields.iter().map(|field| ast::Expr::identifier(ast::Name::new(&field.name)));
    let select = ast::Select::of(names.collect(), TableSource::Table(table.key.table_name()), Default::default());
    compiler.planner.plan(&select.into())?.collect(usize::MAX, compiler.planner.context)
}
