//! The definitions in the catalog.

use std::collections::BTreeSet;

use base::Result;
use catalog::dictionary::attribute_names;
use catalog::{Compiler, DEFAULT_DATABASE, Definition, Kind, SYSTEM_DATABASE, Stored, TableEngine, key_parts};
use catalog::{Scope, sqlite};
use column::{DataType, Value};
use engine::Engine;
use mergetree::MergeTree;
use sources::hide_secrets;
use syntax::ast::{self, IfExists, Statement};

use super::{Listing, row};

/// Every table and view, the temporary ones last.
pub fn all_tables(compiler: &Compiler) -> Result<Vec<Stored>> {
    let mut tables = compiler.transaction.all_tables()?;
    tables.extend(sqlite::all_tables(compiler)?);
    tables.sort_by_key(|table| (table.key.is_temporary(), table.key.pair()));
    Ok(tables)
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn primary_key(definition: &Definition) -> Vec<&ast::Expr> {
    let sorting_key = || definition.sorting_key().iter().map(|key| &key.expr).collect();
    definition.storage.primary_key.as_ref().map_or_else(sorting_key, |key| key_parts(key).iter().collect())
}

/// The definition of a database that is there.
pub fn database(compiler: &Compiler, name: &str) -> Result<ast::CreateDatabase> {
    let stored = compiler.transaction.manifest()?.databases.get(name).map(|text| syntax::parse_statement(text));
    let (engine, comment) = match stored.transpose()?.map(|command| command.statement) {
        Some(Statement::CreateDatabase(stored)) => (stored.engine, stored.comment),
        _ => (None, None),
    };
    let engine = engine.or(Some(ast::Method { name: ast::Name::new("Atomic"), arguments: Vec::new() }));
    Ok(ast::CreateDatabase { name: ast::Name::new(name), if_exists: IfExists::Fail, engine, comment })
}

pub fn databases(compiler: &Compiler) -> Result<Listing> {
    let created = compiler.transaction.manifest()?.databases.keys().map(String::as_str);
    let rows = BTreeSet::from_iter(created.chain([DEFAULT_DATABASE, SYSTEM_DATABASE])).into_iter().map(|name| {
        let ast::CreateDatabase { engine, comment, .. } = database(compiler, name)?;
        Ok(row![name, engine.map(|engine| engine.name.text), comment])
    });
    Ok(Listing("name String, engine String, comment String", rows.collect::<Result<_>>()?))
}

/// A table stays detached until it is attached again, so each is so permanently.
pub fn detached_tables(compiler: &Compiler) -> Result<Listing> {
    let detached = compiler.transaction.manifest()?.listings().filter(|(_, listing)| listing.is_detached());
    let rows = detached.map(|((database, table), _)| row![database.as_str(), table.as_str(), true]);
    Ok(Listing("database String, table String, is_permanently UInt8", rows.collect()))
}

pub fn tables(compiler: &Compiler, system_tables: impl Iterator<Item = &'static str>) -> Result<Listing> {
    let mut rows = Vec::new();
    for table in all_tables(compiler)? {
        let Stored { key, entry, definition, .. } = &table;
        let (total_rows, total_bytes) = size(compiler, &table)?.unzip();
        let query = match &definition.kind {
            Kind::View(query) | Kind::MaterializedView { query, .. } => {
                Some(hide_secrets(&query.to_string()).into_owned())
            }
            _ => None,
        };
        let statement = hide_secrets(&definition.statement(key).to_string()).into_owned();
        let engine_full =
            Definition { kind: Kind::Table, schema: Default::default(), comment: None, ..definition.clone() };
        let engine_full =
            engine_full.statement(key).to_string().split_once(" ENGINE = ").map(|halves| halves.1.to_owned());
        let ast::Storage { partition_by, sample_by, .. } = &definition.storage;
        let sorting_key = list(definition.sorting_key());
        let parts = definition.has_parts().then_some(entry.parts.len() as u64);
        rows.push(row![
            key.database,
            key.name,
            definition.engine_name(),
            key.is_temporary(),
            statement,
            engine_full,
            query,
            list(partition_by),
            sorting_key.replace(" ASC", ""),
            list(primary_key(definition)),
            list(sample_by),
            total_rows,
            total_bytes,
            parts,
            parts,
            definition.comment,
            key.name,
            "",
        ]);
    }
    let bare = |database: &str, name: &str, engine: &str, comment: &str| {
        [row![database, name, engine, false], vec![Value::from(""); 7], vec![Value::Null; 4], row![comment, name, ""]]
            .concat()
    };
    for (key, error) in compiler.transaction.damaged_tables()? {
        rows.push(bare(&key.database, &key.name, "Damaged", error.message()));
    }
    rows.extend(system_tables.map(|name| bare(SYSTEM_DATABASE, name, "System", "")));
    Ok(Listing(
        "database String, name String, engine String, is_temporary UInt8, create_table_query String, engine_full String, \
         as_select String, partition_key String, sorting_key String, primary_key String, sampling_key String, \
         total_rows Nullable(UInt64), total_bytes Nullable(UInt64), parts Nullable(UInt64), active_parts Nullable(UInt64), \
         comment String, table String, definer String",
        rows,
    ))
}

/// Rows and bytes.
fn size(compiler: &Compiler, table: &Stored) -> Result<Option<(u64, u64)>> {
    let sum = |total: (u64, u64), (rows, bytes)| (total.0 + rows, total.1 + bytes);
    let in_memory = compiler.transaction.memory_chunks(table).unwrap_or_default();
    let in_memory = in_memory.iter().map(|chunk| (chunk.rows as u64, chunk.byte_size() as u64));
    let total = table.entry.parts.iter().map(|part| (part.rows, part.bytes)).chain(in_memory).fold((0, 0), sum);
    Ok(table.definition.engine()?.is_some_and(TableEngine::takes_rows).then_some(total))
}

pub fn columns(compiler: &Compiler) -> Result<Listing> {
    let mut rows = Vec::new();
    for table in all_tables(compiler)? {
        let Stored { key, definition, .. } = &table;
        let stored = table.definition.stored();
        // A damaged table has no sizes, and must not hide the columns of the others.
        let open = || {
            compiler.schema(&table).and_then(|schema| MergeTree::open(&table.snapshot, &table.entry.parts, schema)).ok()
        };
        let parts = definition.has_parts().then(open).flatten();
        let sorting_key = definition.sorting_key().iter().map(|key| &key.expr).collect();
        let keys: [Vec<_>; 4] = [
            definition.partition_key().iter().collect(),
            sorting_key,
            primary_key(definition),
            definition.storage.sample_by.iter().collect(),
        ];
        let keys = keys.map(|key| {
            Vec::from_iter(key.into_iter().flat_map(ast::Expr::descendants).filter_map(ast::Expr::as_dotted_name))
        });
        for (position, (field, column)) in definition.fields.iter().zip(&definition.schema.columns).enumerate() {
            let sizes = parts
                .as_ref()
                .zip(stored.binary_search(&position).ok())
                .map(|(parts, position)| parts.column_bytes(position));
            let kind = column.default.as_ref().map(|default| default.kind.keyword());
            let default = column.default.as_ref().map(|default| hide_secrets(&default.value.to_string()).into_owned());
            let codec = (!column.codecs.is_empty()).then(|| format!("CODEC({})", list(&column.codecs)));
            let [partition, sorting, primary, sampling] = keys.each_ref().map(|key| key.contains(&field.name));
            let (bytes, plain_bytes) = sizes.unzip();
            let described = row![
                key.database,
                key.name,
                field.name,
                field.data_type.to_string(),
                position as u64 + 1,
                kind,
                default,
                bytes,
                plain_bytes,
                column.comment,
                partition,
                sorting,
                primary,
                sampling,
                codec,
            ];
            rows.push([described, precisions(field.data_type.value_type())].concat());
        }
    }
    Ok(Listing(
        "database String, table String, name String, type String, position UInt64, default_kind String, default_expression String, \
         data_compressed_bytes UInt64, data_uncompressed_bytes UInt64, comment String, is_in_partition_key UInt8, \
         is_in_sorting_key UInt8, is_in_primary_key UInt8, is_in_sampling_key UInt8, compression_codec String, \
         character_octet_length Nullable(UInt64), numeric_precision Nullable(UInt64), \
         numeric_precision_radix Nullable(UInt64), numeric_scale Nullable(UInt64), datetime_precision Nullable(UInt64)",
        rows,
    ))
}

/// The last five columns of `system.columns`.
fn precisions(data_type: &DataType) -> Vec<Value> {
    let name = data_type.to_string();
    let mut numbers =
        name.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse::<u64>().ok());
    let [first, second] = [numbers.next(), numbers.next()];
    let sizes = match name.trim_start_matches('U').split(|letter: char| !letter.is_ascii_alphabetic()).next() {
        Some("FixedString") => [first, None, None, None, None],
        Some("Int") => [None, first, Some(2), Some(0), None],
        Some("Decimal") => [None, first, Some(10), second, None],
        Some("DateTime") if name.starts_with("DateTime64") => [None, None, None, None, second],
        Some("Date" | "DateTime") => [None, None, None, None, Some(0)],
        _ => [None; 5],
    };
    sizes.iter().map(super::Cell::value).collect()
}

pub fn skip_indexes(compiler: &Compiler) -> Result<Listing> {
    let mut rows = Vec::new();
    for Stored { key, definition, .. } in all_tables(compiler)? {
        rows.extend(definition.schema.indexes.iter().map(
            |ast::IndexDefinition { name, key: indexed, method, granularity }| {
                row![
                    key.database,
                    key.name,
                    name.text,
                    method.name.text,
                    method.to_string(),
                    list(key_parts(indexed)),
                    granularity.unwrap_or(1)
                ]
            },
        ));
    }
    Ok(Listing(
        "database String, table String, name String, type String, type_full String, expr String, granularity UInt64",
        rows,
    ))
}

pub fn primary_keys(compiler: &Compiler) -> Result<Listing> {
    let mut rows = Vec::new();
    for Stored { key, definition, .. } in all_tables(compiler)? {
        rows.extend(
            primary_key(&definition)
                .into_iter()
                .zip(1u64..)
                .map(|(part, position)| row![key.database, key.name, position, part.to_string()]),
        );
    }
    Ok(Listing("database String, table String, position UInt64, part String", rows))
}

pub fn dictionaries(compiler: &Compiler, engine: &Engine) -> Result<Listing> {
    let snapshot = compiler.transaction.snapshot(Scope::Lasting)?;
    let mut rows = Vec::new();
    for Stored { key, definition, .. } in all_tables(compiler)? {
        let Kind::Dictionary(dictionary) = &definition.kind else { continue };
        let keys = Vec::from_iter(dictionary.primary_key.iter().map(|name| &name.text));
        let attributes = Vec::from_iter(attribute_names(dictionary).map(|name| &name.text));
        let layout = &dictionary.layout.kind.text;
        let source = &dictionary.source.kind.text;
        let loaded = engine.dictionaries.get(&key, snapshot);
        let status = if loaded.is_some() { "LOADED" } else { "NOT_LOADED" };
        let count = loaded.map_or(0, |loaded| loaded.rows.row_count());
        rows.push(row![key.database, key.name, status, layout, keys, attributes, count, source, definition.comment]);
    }
    Ok(Listing(
        "database String, name String, status String, type String, `key.names` Array(String), \
         `attribute.names` Array(String), element_count UInt64, source String, comment String",
        rows,
    ))
}
