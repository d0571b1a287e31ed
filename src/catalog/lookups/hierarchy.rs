//! The functions over a dictionary in which each row names its parent.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use base::{Result, bail};
use column::{Column, DataType, Mask};
use expr::cast::{CastMode, cast};
use expr::{Args, Expr, Kernel};
use syntax::ast;

use super::lookup_table::LookupTable;

pub const FUNCTIONS: [&str; 5] =
    ["dictGetHierarchy", "dictGetRoot", "dictIsIn", "dictGetChildren", "dictGetDescendants"];

pub struct Hierarchy {
    label: Expr,
    /// Each key has an entry, and a root's is `None` or a key that is missing.
    parents: HashMap<u64, Option<u64>>,
    children: HashMap<u64, Vec<u64>>,
    none: Option<u64>,
}

impl Hierarchy {
    pub fn new(table: &Arc<LookupTable>, dictionary: &ast::Dictionary) -> Result<Self> {
        let attribute = dictionary.attributes.iter().find(|attribute| attribute.flags.contains(&"HIERARCHICAL"));
        let parent =
            attribute.and_then(|attribute| table.fields.iter().position(|field| field.name == attribute.name.text));
        let (Some(parent), &[key]) = (parent, &table.keys[..]) else {
            bail!(UnsupportedMethod, "the dictionary needs one key and a HIERARCHICAL attribute")
        };
        let numbers = |column: usize| {
            let (from, to) = (&table.fields[column].data_type, DataType::UINT64.nullable());
            cast(&table.columns[column], from, &to, CastMode::Accurate).map(Column::into_flat)
        };
        let keys = numbers(key)?;
        let parents = numbers(parent)?;
        let mut hierarchy =
            Self { label: table.label(), parents: HashMap::new(), children: HashMap::new(), none: None };
        // The attribute's default stands for no parent, though the rows that have it count as its children.
        hierarchy.none = parents.value(table.rows as usize).as_int().map(|number| number as u64);
        for row in 0..table.rows as usize {
            let [Some(key), parent] =
                [&keys, &parents].map(|column| column.value(row).as_int().map(|number| number as u64))
            else {
                continue;
            };
            hierarchy.parents.insert(key, parent);
            parent.into_iter().for_each(|parent| hierarchy.children.entry(parent).or_default().push(key));
        }
        Ok(hierarchy)
    }

    pub fn bind(self, function: &str, mut arguments: Vec<Expr>) -> Result<Expr> {
        let list = DataType::array(DataType::UINT64);
        let count = arguments.len();
        arguments.push(self.label.clone());
        let (name, kernel) = match (function, count) {
            ("dictGetHierarchy", 1) => {
                ("dictGetHierarchy", Kernel::new(list, move |args| lists(args, |key, _| self.ancestors(key))))
            }
            ("dictGetRoot", 1) => {
                let roots = move |args: &Args| {
                    Ok(args.numbers::<u64>(0).iter().map(|&key| self.ancestors(key).pop().unwrap_or(0)).collect())
                };
                ("dictGetRoot", Kernel::new(DataType::UINT64, roots))
            }
            ("dictIsIn", 2) => {
                let is_in = move |args: &Args| {
                    let keys = args.numbers::<u64>(0);
                    let ancestors = args.numbers::<u64>(1);
                    Ok(Mask::from_fn(args.rows(), |row| self.ancestors(keys[row]).contains(&ancestors[row])).into())
                };
                ("dictIsIn", Kernel::new(DataType::UINT8, is_in))
            }
            ("dictGetChildren", 1) => {
                ("dictGetChildren", Kernel::new(list, move |args| lists(args, |key, _| self.descendants(key, 1))))
            }
            ("dictGetDescendants", 1 | 2) => {
                let level = move |args: &Args, row: usize| if count == 2 { args.numbers::<u64>(1)[row] } else { 0 };
                let descendants = move |args: &Args| lists(args, |key, row| self.descendants(key, level(args, row)));
                ("dictGetDescendants", Kernel::new(list, descendants))
            }
            _ => bail!(NumberOfArgumentsDoesntMatch, "function {function} cannot take {} arguments", count + 1),
        };
        kernel.casting(vec![DataType::UINT64; count]).bind(name, arguments)
    }

    /// The key itself and those above it, which end with one that is missing, or where they would come round again.
    fn ancestors(&self, key: u64) -> Vec<u64> {
        let mut seen = HashSet::new();
        let above = |key: &u64| self.parents.get(key)?.filter(|parent| Some(*parent) != self.none);
        let first = Some(key).filter(|key| self.parents.contains_key(key));
        std::iter::successors(first, above).take_while(|key| seen.insert(*key)).collect()
    }

    /// Those that are `level` steps below the key, or for level 0 all of them.
    fn descendants(&self, key: u64, level: u64) -> Vec<u64> {
        let mut all = Vec::new();
        let mut generation = vec![key];
        let mut seen = HashSet::from([key]);
        for depth in 1.. {
            let children = generation.iter().filter_map(|parent| self.children.get(parent)).flatten();
            generation = children.copied().filter(|child| seen.insert(*child)).collect();
            if depth == level || generation.is_empty() {
                break;
            }
            all.extend(&generation);
        }
        if level == 0 { all } else { generation }
    }
}

/// A list for each key of the first argument, which is given with its row.
fn lists(args: &Args, list_of: impl Fn(u64, usize) -> Vec<u64>) -> Result<Column> {
    let mut offsets = vec![0];
    let mut values = Vec::new();
    for (row, &key) in args.numbers::<u64>(0).iter().enumerate() {
        values.extend(list_of(key, row));
        offsets.push(values.len() as u32);
        base::memory::check()?;
    }
    Ok(Column::lists(offsets, values.into()))
}
