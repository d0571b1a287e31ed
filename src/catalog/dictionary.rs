//! Dictionaries. One is a view of its source with a row for each key, which [`crate::lookups`] holds in memory.

use base::{Result, Span, bail, error};
use column::{DataType, Field};
use syntax::ast::{self, Dictionary, Name, TableSource};
use text::ToText;

use crate::Compiler;
use crate::references::Qualifier;
use crate::{Definition, Kind, Stored};

/// Each may follow `COMPLEX_KEY_`. They tell ClickHouse how to keep the rows, and all mean the same here.
const LAYOUTS: [&str; 8] =
    ["FLAT", "HASHED", "SPARSE_HASHED", "HASHED_ARRAY", "RANGE_HASHED", "CACHE", "SSD_CACHE", "DIRECT"];

/// How a lookup finds its row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Search {
    Key,
    Prefix,
    Polygon,
    Pattern,
}

/// The layouts in which what is looked up is not a key itself.
const SEARCHES: [(&str, Search); 6] = [
    ("IP_TRIE", Search::Prefix),
    ("POLYGON", Search::Polygon),
    ("POLYGON_SIMPLE", Search::Polygon),
    ("POLYGON_INDEX_EACH", Search::Polygon),
    ("POLYGON_INDEX_CELL", Search::Polygon),
    ("REGEXP_TREE", Search::Pattern),
];

impl Search {
    pub(crate) fn of(dictionary: &Dictionary) -> Self {
        SEARCHES.iter().find(|(layout, _)| *layout == dictionary.layout.kind.text).map_or(Self::Key, |known| known.1)
    }
}

fn expect_searchable(dictionary: &Dictionary, definition: &Definition) -> Result<()> {
    let type_of = |key: &Name| definition.position(&key.text).map(|column| definition.fields[column].data_type.plain());
    let keys = Vec::from_iter(dictionary.primary_key.iter().filter_map(type_of));
    let layout = &dictionary.layout.kind.text;
    match (Search::of(dictionary), &keys[..]) {
        (Search::Pattern, _) if dictionary.source.kind.text != "CLICKHOUSE" => {
            bail!(NotImplemented, "the layout {layout} reads only from the source CLICKHOUSE")
        }
        (Search::Key, _) | (Search::Prefix | Search::Pattern, [DataType::String]) => Ok(()),
        (Search::Polygon, [key]) => functions::Regions::new(&key.default_column(0), key).map(drop),
        (Search::Polygon, _) => bail!(BadArguments, "the layout {layout} needs one key, a polygon"),
        _ => bail!(BadArguments, "the layout {layout} needs one key, a String"),
    }
}

/// The columns that a query sees. A tree shows its nodes, whose values are only templates for the attributes.
pub(crate) fn visible_fields(definition: &Definition, dictionary: &Dictionary) -> Vec<Field> {
    if Search::of(dictionary) == Search::Pattern { crate::lookups::node_fields() } else { definition.fields.clone() }
}

/// The attributes that are neither a key nor the end of a range.
pub fn attribute_names(dictionary: &Dictionary) -> impl Iterator<Item = &Name> {
    let names = dictionary.attributes.iter().map(|attribute| &attribute.name);
    names.filter(|name| dictionary.primary_key.iter().chain(dictionary.range.iter().flatten()).all(|key| key != *name))
}

fn attribute<'a>(dictionary: &'a Dictionary, name: &Name) -> Result<&'a ast::Attribute> {
    let found = dictionary.attributes.iter().find(|attribute| attribute.name == *name);
    found.ok_or_else(|| error!(BadArguments, "the dictionary has no attribute `{}`", name.text).at(name.span))
}

impl Definition {
    /// The columns come in ClickHouse's order: a lone integer key, the range, any other keys, and the rest.
    pub fn of_dictionary(dictionary: Dictionary, comment: Option<String>) -> Result<Self> {
        let column = |name: &Name| {
            let ast::Attribute { name, data_type, default, .. } = attribute(&dictionary, name)?.clone();
            let default = default.map(|value| ast::ColumnDefault { kind: ast::DefaultKind::Default, value });
            Ok(ast::ColumnDefinition { default, ..ast::ColumnDefinition::new(name, Some(data_type)) })
        };
        let mut keys = dictionary.primary_key.iter().map(column).collect::<Result<Vec<_>>>()?;
        let mut columns = Vec::new();
        if let [key] = &keys[..]
            && !dictionary.layout.kind.text.starts_with("COMPLEX_KEY_")
            && let Field { name, data_type } = Self::field(key)?
            && data_type.is_integer()
        {
            let is_short = matches!(data_type, DataType::UINT8 | DataType::UINT16 | DataType::UINT32);
            columns = Self::columns_like(&[Field::new(name, if is_short { DataType::UINT64 } else { data_type })]);
            keys.clear();
        }
        columns.extend(dictionary.range.iter().flatten().map(column).collect::<Result<Vec<_>>>()?);
        columns.extend(keys);
        columns.extend(attribute_names(&dictionary).map(column).collect::<Result<Vec<_>>>()?);
        let schema = ast::Schema { columns, ..ast::Schema::default() };
        Self::new(Kind::Dictionary(Box::new(dictionary)), schema, ast::Storage::default(), comment)
    }
}

/// A dictionary as it is stored, which means the same in every session. Its source need not be there yet.
pub fn declare(compiler: &Compiler, written: &ast::CreateDictionary) -> Result<Definition> {
    let mut dictionary = written.dictionary.clone();
    let Name { text: layout, span } = &dictionary.layout.kind;
    let plain = layout.strip_prefix("COMPLEX_KEY_").unwrap_or(layout);
    if !LAYOUTS.contains(&plain) && Search::of(&dictionary) == Search::Key {
        let error = error!(NotImplemented, "the layout {layout} is not implemented");
        return Err(error.at(*span).suggest(plain, LAYOUTS.into_iter().chain(SEARCHES.map(|known| known.0))));
    } else if (plain == "RANGE_HASHED") != dictionary.range.is_some() {
        return Err(error!(BadArguments, "RANGE and the layout RANGE_HASHED need each other").at(*span));
    }
    // ClickHouse's own address, login and ways to refresh have no meaning here.
    let is_kept = |name: &str| ["HOST", "DB", "TABLE", "WHERE", "QUERY", "PATH", "FORMAT"].contains(&name);
    dictionary.source.options.retain(|option| is_kept(&option.0.text));
    for (name, value) in &mut dictionary.source.options {
        let mut text = compiler.planner.constant(value)?.to_text();
        if name.text == "HOST" && !["localhost", "127.0.0.1", "::1"].contains(&&*text) {
            return Err(error!(NotImplemented, "a dictionary cannot read from another host").at(value.span));
        } else if name.text == "QUERY" || name.text == "WHERE" && !text.is_empty() {
            text = with_functions_inlined(compiler, text, name.text == "WHERE")
                .map_err(|error| error.without_span().at(value.span))?;
        } else if name.text == "PATH" {
            text = base::access::absolute(text.as_ref()).display().to_string();
        }
        *value = ast::Expr::string(text, value.span);
    }
    let definition = Definition::of_dictionary(dictionary.clone(), written.comment.clone())?;
    compiler.declare_columns(&definition.schema.columns, &[])?;
    expect_searchable(&dictionary, &definition).map_err(|error| error.at(dictionary.layout.kind.span))?;
    source(compiler, &dictionary, &definition, compiler.transaction.database)
        .map_err(|error| error.at(dictionary.source.kind.span))?;
    Ok(definition)
}

/// The text of a query or of a condition. It stays as it was written, unless it calls a user's function.
fn with_functions_inlined(compiler: &Compiler, text: String, is_condition: bool) -> Result<String> {
    let written = syntax::parse_query(&if is_condition { format!("SELECT {text}") } else { text.clone() })?;
    let mut inlined = written.clone();
    crate::inline::inline_functions_of_query(compiler, &mut inlined)?;
    Ok(match is_condition {
        _ if inlined == written => text,
        true => inlined.first_select().columns[0].to_string(),
        false => inlined.to_string(),
    })
}

/// All that the source of a dictionary has.
pub(crate) fn whole_source(compiler: &Compiler, table: &Stored, dictionary: &Dictionary) -> Result<ast::Query> {
    let source = source(compiler, dictionary, &table.definition, &table.key.database)?;
    Ok(ast::Select::all_of(source, Span::default()).into())
}

/// Gives the columns of the dictionary by name, though perhaps not in their types.
pub(crate) fn query(compiler: &Compiler, table: &Stored, dictionary: &Dictionary) -> Result<ast::Query> {
    let span = Span::default();
    let fields = visible_fields(&table.definition, dictionary);
    let is_tree = Search::of(dictionary) == Search::Pattern;
    let node_names = fields.iter().map(|field| Name::new(&field.name));
    let source = source(compiler, dictionary, &table.definition, &table.key.database)?;
    let mut first = ast::TableExpr::new(source, span);
    // A query that does not give the attributes by name gives them in order.
    if let TableSource::Subquery(query) = &first.source {
        let header = compiler.planner.plan(query)?.header().clone();
        if fields.iter().any(|field| header.iter().all(|given| given.name != field.name)) {
            let declared = dictionary.attributes.iter().map(|attribute| attribute.name.clone());
            first.columns = if is_tree { node_names.clone().collect() } else { declared.collect() };
        }
    }
    let column = |ast::Attribute { name, expression, .. }: &ast::Attribute| match expression {
        Some(expression) => ast::Expr { alias: Some(name.clone()), ..expression.clone() },
        None => ast::Expr::identifier(name.clone()),
    };
    let filter = dictionary.source.option("WHERE").map(planner::setting_text).filter(|text| !text.is_empty());
    let mut filter = filter.map(|text| syntax::parse_query(&format!("SELECT {text}"))).transpose()?;
    let qualifier = Qualifier { compiler: *compiler, database: &table.key.database, sees_temporary: false };
    filter.iter_mut().try_for_each(|query| qualifier.query(query))?;
    let keys = dictionary.primary_key.iter().cloned().map(ast::Expr::identifier).collect();
    let one_for_each = ast::LimitBy { limit: ast::Expr::literal(ast::Literal::Integer(1), span), offset: None, keys };
    let rows = ast::Query::from(ast::Select {
        columns: match is_tree {
            true => node_names.map(ast::Expr::identifier).collect(),
            false => dictionary.attributes.iter().map(column).collect(),
        },
        from: Some(ast::FromClause { first, steps: Vec::new() }),
        filter: filter.map(|query| query.first_select().columns[0].clone()),
        limit_by: (dictionary.range.is_none() && !is_tree).then_some(one_for_each),
        settings: dictionary.settings.clone(),
        ..ast::Select::default()
    });
    if Search::of(dictionary) == Search::Prefix { with_lengths(rows, &dictionary.primary_key[0]) } else { Ok(rows) }
}

/// The same rows, in which a lone address has become a prefix of its full length.
fn with_lengths(rows: ast::Query, prefix: &Name) -> Result<ast::Query> {
    let prefix = ast::Expr::identifier(prefix.clone());
    let length = format!("multiIf({prefix} LIKE '%/%', '', {prefix} LIKE '%:%', '/128', '/32')");
    let columns = syntax::parse_query(&format!("SELECT * REPLACE ({prefix} || {length} AS {prefix})"))?;
    Ok(ast::Select::of(columns.first_select().columns.clone(), TableSource::Subquery(rows), Span::default()).into())
}

/// A table that is named without its database is in `database`.
fn source(
    compiler: &Compiler,
    dictionary: &Dictionary,
    definition: &Definition,
    database: &str,
) -> Result<TableSource> {
    let kind = &dictionary.source.kind.text;
    let option = |name| dictionary.source.option(name).map(planner::setting_text);
    let database = option("DB").filter(|name| !name.is_empty()).unwrap_or(database.into());
    let read = dictionary.attributes.iter().filter(|attribute| attribute.expression.is_none());
    let fields = read.filter_map(|attribute| Some(&definition.fields[definition.position(&attribute.name.text)?]));
    let structure = crate::structure(fields);
    let function = |name: &str, mut arguments: Vec<String>| {
        arguments.push(structure.clone());
        let arguments = arguments.into_iter().map(|text| ast::Expr::string(text, Span::default())).collect();
        let name = ast::TableName { database: None, table: Name::new(name) };
        TableSource::Function(ast::TableFunction { name, arguments, settings: Vec::new() })
    };
    Ok(match (kind.as_str(), option("TABLE"), option("QUERY"), option("PATH")) {
        ("CLICKHOUSE", Some(table), None, _) => TableSource::Table(crate::Key::new(&database, &table).table_name()),
        ("CLICKHOUSE", None, Some(query), _) => {
            let mut query = syntax::parse_query(&query).map_err(|error| error.without_span())?;
            Qualifier { compiler: *compiler, database: &database, sees_temporary: false }.query(&mut query)?;
            TableSource::Subquery(query)
        }
        ("CLICKHOUSE", ..) => bail!(BadArguments, "the source takes either a TABLE or a QUERY"),
        ("FILE", _, _, Some(path)) => function("file", vec![path, option("FORMAT").unwrap_or("auto".into())]),
        ("FILE", ..) => bail!(BadArguments, "the source takes a PATH"),
        ("NULL", ..) => function("null", Vec::new()),
        _ => bail!(NotImplemented, "the source {kind} is not implemented; there are CLICKHOUSE, FILE and NULL"),
    })
}
