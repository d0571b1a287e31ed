//! The layout REGEXP_TREE. Each row of its source is a node with a regular expression and some attributes, and a text
//! gets those of the nodes that it matches along with all their ancestors.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;

use base::{Result, bail, error, re2};
use column::{Chunk, Column, DataType, Field, Scalar, StringsBuilder};
use expr::function::limits::{check_length, check_size};
use expr::{Args, Expr, Kernel};
use regex::bytes::Regex;

use super::beginnings::Beginnings;

pub const FIND_VALUES: &str = "lookupMatches";

/// The columns of the source. A root has the parent 0, and `keys` are the names of the attributes that have `values`.
pub fn node_fields() -> Vec<Field> {
    let texts = DataType::array(DataType::String);
    vec![
        Field::new("id", DataType::UINT64),
        Field::new("parent_id", DataType::UINT64),
        Field::new("regexp", DataType::String),
        Field::new("keys", texts.clone()),
        Field::new("values", texts),
    ]
}

/// Which of the values that a text gets for an attribute to give. A value that is just an empty group counts as none.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// That of the most specific node, if it has one.
    Nearest,
    AtMost(usize),
}

pub struct RegexpTree {
    /// Each is followed by its descendants, and siblings are in the order of their ids.
    nodes: Vec<Node>,
    beginnings: Beginnings,
}

struct Node {
    depth: usize,
    /// How many nodes follow that lie below it.
    descendants: usize,
    pattern: Regex,
    /// By the name of an attribute, its value.
    templates: Vec<(Vec<u8>, Vec<Piece>)>,
}

enum Piece {
    Text(Vec<u8>),
    Group(usize),
}

impl RegexpTree {
    /// `rows` have the [`node_fields`].
    pub fn new(rows: &Chunk) -> Result<Self> {
        let columns = Vec::from_iter(rows.columns.iter().map(|column| column.clone().into_flat()));
        let (ids, parents) = (columns[0].values::<u64>(), columns[1].values::<u64>());
        // Rows are taken from the end of each list.
        let mut order = Vec::from_iter(0..rows.rows);
        order.sort_by_key(|&row| std::cmp::Reverse(ids[row]));
        if let Some(pair) = order.windows(2).find(|pair| ids[pair[0]] == ids[pair[1]]) {
            bail!(IncorrectData, "two nodes of the tree have the id {}", ids[pair[0]]);
        }
        let mut children = HashMap::<u64, Vec<usize>>::new();
        order.into_iter().for_each(|row| children.entry(parents[row]).or_default().push(row));

        let mut nodes = Vec::<Node>::new();
        // The id and the position of each node down to the latest.
        let mut path = Vec::<(u64, usize)>::new();
        loop {
            let parent = path.last().map_or(0, |&(id, _)| id);
            if let Some(row) = children.get_mut(&parent).and_then(Vec::pop) {
                path.push((ids[row], nodes.len()));
                nodes.push(
                    Node::new(&columns, row, path.len())
                        .map_err(|error| error.context(format!("in node {}", ids[row])))?,
                );
                base::watch::check()?;
            } else if let Some((_, position)) = path.pop() {
                nodes[position].descendants = nodes.len() - position - 1;
            } else {
                break;
            }
        }
        if let Some(id) = children.values().flatten().map(|&row| ids[row]).min() {
            bail!(IncorrectData, "the parents of the node {id} do not lead to a root, which has the parent 0");
        }
        Ok(Self { beginnings: Beginnings::new(nodes.iter().map(|node| node.pattern.as_str()))?, nodes })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The values that `text` gets for an attribute, the most specific first.
    pub fn values(self: &Arc<Self>, label: Expr, attribute: &Field, text: Expr, wanted: Wanted) -> Result<Expr> {
        let (most_nodes, most_values) = match wanted {
            Wanted::Nearest => (1, 1),
            Wanted::AtMost(limit) => (usize::MAX, limit),
        };
        let mut arguments = vec![text, label, Scalar::string(&*attribute.name).into()];
        arguments.extend([most_nodes, most_values].map(|limit| Expr::from(Scalar::integer(limit as i128))));
        let tree = self.clone();
        let name = attribute.name.clone();
        let kernel = Kernel::new(DataType::array(DataType::String), move |args| {
            tree.lists(args, name.as_bytes(), most_nodes, most_values)
        });
        kernel
            .casting([DataType::String])
            .bind(FIND_VALUES, arguments)?
            .cast(&DataType::array(attribute.data_type.plain()))
    }

    fn lists(&self, args: &Args, attribute: &[u8], most_nodes: usize, most_values: usize) -> Result<Column> {
        let mut offsets = vec![0];
        let mut values = StringsBuilder::default();
        let mut candidates = Vec::new();
        for text in args.strings(0).iter() {
            self.beginnings.mark(text, &mut candidates);
            let matches = self.branches(text, &candidates).flat_map(|branch| branch.into_iter().rev());
            let givers = matches.filter_map(|node| Some((node, node.template(attribute)?))).take(most_nodes);
            for value in givers.filter_map(|(node, template)| node.fill(template, text)).take(most_values) {
                values.push(&value);
                check_size(values.byte_size())?;
            }
            offsets.push(check_length(values.len())?);
            base::watch::check()?;
        }
        Ok(Column::lists(offsets, values.finish().into()))
    }

    /// The nodes that match, as runs in which each is a child of the one before.
    fn branches<'a>(&'a self, text: &'a [u8], candidates: &'a [bool]) -> impl Iterator<Item = Vec<&'a Node>> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let mut branch = Vec::<&Node>::new();
            let continues = |branch: &[&Node], node: &Node| branch.last().is_none_or(|last| node.depth > last.depth);
            while let Some(node) = self.nodes.get(position).filter(|node| continues(&branch, node)) {
                if candidates[position] && node.pattern.is_match(text) {
                    branch.push(node);
                } else {
                    position += node.descendants;
                }
                position += 1;
            }
            Some(branch).filter(|branch| !branch.is_empty())
        })
    }
}

impl Node {
    fn new(columns: &[Column], row: usize, depth: usize) -> Result<Self> {
        let pattern = Regex::new(&re2::respell(columns[2].as_strings().get(row)))
            .map_err(|cause| error!(CannotCompileRegexp, "the regular expression is not valid: {cause}"))?;
        let [names, values] = [3, 4].map(|column| {
            let lists = columns[column].as_lists();
            lists.range(row).map(|element| lists.values.as_strings().get(element))
        });
        if names.len() != values.len() {
            bail!(IncorrectData, "there are {} keys and {} values", names.len(), values.len());
        }
        let templates = names.map(<[u8]>::to_vec).zip(values.map(template)).collect();
        Ok(Self { depth, descendants: 0, pattern, templates })
    }

    fn template(&self, attribute: &[u8]) -> Option<&[Piece]> {
        self.templates.iter().rfind(|(name, _)| name == attribute).map(|(_, pieces)| &pieces[..])
    }

    /// The value for a text that matches, unless it is just a group that is empty.
    fn fill<'a>(&self, template: &'a [Piece], text: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        // Finding the groups costs much more than finding the match.
        let groups = LazyCell::new(|| self.pattern.captures(text));
        let bytes = |piece: &'a Piece| match piece {
            Piece::Text(fixed) => &fixed[..],
            Piece::Group(index) => {
                groups.as_ref().and_then(|groups| groups.get(*index)).map_or(&[][..], |group| group.as_bytes())
            }
        };
        match template {
            [only] => Some(Cow::Borrowed(bytes(only))).filter(|value| !value.is_empty()),
            _ => Some(template.iter().flat_map(bytes).copied().collect()),
        }
    }
}

/// In a value, `\1` or `$1` stands for a group of the match.
fn template(mut value: &[u8]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    loop {
        value = match *value {
            [] => return pieces,
            [b'\\' | b'$', digit @ b'0'..=b'9', ref rest @ ..] => {
                pieces.push(Piece::Group(usize::from(digit - b'0')));
                rest
            }
            [byte, ref rest @ ..] => {
                match pieces.last_mut() {
                    Some(Piece::Text(fixed)) => fixed.push(byte),
                    _ => pieces.push(Piece::Text(vec![byte])),
                }
                rest
            }
        };
    }
}
