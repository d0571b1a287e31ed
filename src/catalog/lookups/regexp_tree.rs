//! The layout REGEXP_TREE. Each row of its source is a node with a regular expression and some attributes, and a text
//! gets those of the nodes that it matches along with all their ancestors.

use std::collections::HashMap;
use std::sync::Arc;

use base::{Result, bail, error, re2};
use column::{Chunk, Column, DataType, Field, Scalar, StringsBuilder};
use expr::function::limits::{check_length, check_size};
use expr::{Args, Expr, Kernel};
use regex::bytes::Regex;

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

pub struct RegexpTree {
    /// Each is followed by its descendants, and siblings are in the order of their ids.
    nodes: Vec<Node>,
}

struct Node {
    depth: usize,
    /// How many nodes follow that lie below it.
    descendants: usize,
    pattern: Regex,
    /// By the name of an attribute, its value in the syntax of [`regex::bytes::Captures::expand`].
    templates: HashMap<Vec<u8>, Vec<u8>>,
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
        Ok(Self { nodes })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The values that `text` gets for an attribute, the most specific first and at most `limit` of them.
    pub fn values(self: &Arc<Self>, label: Expr, attribute: &Field, text: Expr, limit: usize) -> Result<Expr> {
        let arguments =
            vec![text, label, Scalar::string(&*attribute.name).into(), Scalar::integer(limit as i128).into()];
        let tree = self.clone();
        let name = attribute.name.clone();
        let kernel =
            Kernel::new(DataType::array(DataType::String), move |args| tree.lists(args, name.as_bytes(), limit));
        kernel
            .casting([DataType::String])
            .bind(FIND_VALUES, arguments)?
            .cast(&DataType::array(attribute.data_type.plain()))
    }

    fn lists(&self, args: &Args, attribute: &[u8], limit: usize) -> Result<Column> {
        let mut offsets = vec![0];
        let mut values = StringsBuilder::default();
        let mut count = 0;
        let mut bytes = 0;
        for text in args.strings(0).iter() {
            let matches = self.branches(text).flat_map(|branch| branch.into_iter().rev());
            for (node, template) in matches.filter_map(|node| Some((node, node.templates.get(attribute)?))).take(limit)
            {
                let mut value = Vec::new();
                node.pattern.captures(text).inspect(|groups| groups.expand(template, &mut value));
                values.push(&value);
                count += 1;
                bytes += value.len();
                check_size(bytes)?;
            }
            offsets.push(check_length(count)?);
            base::watch::check()?;
        }
        Ok(Column::lists(offsets, values.finish().into()))
    }

    /// The nodes that match, as runs in which each is a child of the one before.
    fn branches<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Vec<&'a Node>> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let mut branch = Vec::<&Node>::new();
            let continues = |branch: &[&Node], node: &Node| branch.last().is_none_or(|last| node.depth > last.depth);
            while let Some(node) = self.nodes.get(position).filter(|node| continues(&branch, node)) {
                if node.pattern.is_match(text) {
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
}

/// In a value, `\1` or `$1` stands for a group of the match.
fn template(mut value: &[u8]) -> Vec<u8> {
    let mut template = Vec::new();
    loop {
        value = match *value {
            [] => return template,
            [b'\\' | b'$', group @ b'0'..=b'9', ref rest @ ..] => {
                template.extend([b'$', b'{', group, b'}']);
                rest
            }
            [byte, ref rest @ ..] => {
                template.extend(std::iter::repeat_n(byte, if byte == b'$' { 2 } else { 1 }));
                rest
            }
        };
    }
}
