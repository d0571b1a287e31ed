//! CREATE TABLE and CREATE VIEW.

use base::{Result, Settings, bail, error};
use catalog::{
    Definition, Key, Kind, SYSTEM_DATABASE, Stored, TableEngine, buffer_engine, dictionary, expect_database, guards,
    has_parameters, inline, merge_engine, sqlite, table_settings, validate,
};
use column::Field;
use mergetree::{Manifest, Snapshot, TableEntry};
use planner::QueryPlan;
use syntax::ast::{self, DefaultKind, IfExists, TableOrigin, TableSource};

use super::insert::Writes;
use crate::execution::Execution;

pub fn table(execution: &Execution, create: &ast::CreateTable) -> Result<()> {
    let Some(key) = new_key(execution, &create.name, create.temporary, create.if_exists)? else { return Ok(()) };
    let mut schema = create.schema.clone();
    let mut storage = create.storage.clone();
    schema.columns = execution.compiler().declare_columns(&schema.columns, &[])?;
    let mut kind = Kind::Table;
    let mut rows = FirstRows::None;
    let mut zone_name = None;
    let header = match &create.origin {
        None => Vec::new(),
        Some(TableOrigin::Query { query, empty }) => {
            let plan = execution.planner().plan(query)?;
            let header = plan.header().to_vec();
            if !empty {
                rows = FirstRows::Query(Box::new(plan));
            }
            header
        }
        Some(TableOrigin::Function(function)) => {
            kind = if storage.engine.is_none() { Kind::Function(function.clone()) } else { Kind::Table };
            execution.select_all(TableSource::Function(function.clone()))?.header().to_vec()
        }
        Some(TableOrigin::Table { name, clone }) => {
            let plan = execution.without_reads().select_all(TableSource::Table(name.clone()))?;
            if let Some(model) = execution.transaction.find(&execution.transaction.key(name)?)? {
                zone_name.clone_from(&model.definition.zone_name);
                kind = inherit(model.definition, &mut schema, &mut storage, create.temporary);
            }
            if *clone {
                rows = FirstRows::Clone(name);
            }
            plan.header().to_vec()
        }
    };
    if schema.columns.is_empty() {
        schema.columns = execution.compiler().declare_columns(&Definition::columns_like(&header), &[])?;
    }
    if let Some(engine) = storage.engine.as_mut().filter(|engine| engine.name.text == "Merge") {
        engine.arguments = merge_engine::merge_arguments(&execution.compiler(), &engine.arguments)?;
        if schema.columns.is_empty() {
            schema.columns = Definition::columns_of_all(&merge_engine::matching_tables(
                &execution.compiler(),
                &engine.arguments,
                Some(&key),
            )?)?;
        }
    }
    if let Some(engine) = storage.engine.as_mut().filter(|engine| engine.name.text == "Buffer") {
        if create.temporary {
            bail!(IncorrectQuery, "a temporary table cannot be a Buffer");
        }
        engine.arguments = buffer_engine::arguments(&execution.compiler(), &engine.arguments)?;
        if schema.columns.is_empty() {
            let destination = buffer_engine::named_table(&execution.compiler(), &engine.arguments)?;
            schema.columns = Definition::columns_of_all(&[destination])?;
        }
    }
    if let Some(function) = super::file_engine::function(execution, &storage, &mut schema)? {
        kind = Kind::Function(function);
        storage = ast::Storage::default();
    }
    if matches!(kind, Kind::Table) {
        complete_storage(execution, &mut storage, create.temporary)?;
    }
    let definition = Definition { zone_name, ..Definition::new(kind, schema, storage, create.comment.clone())? };
    add(execution, key, definition, create.if_exists, rows)
}

/// What a new table or view is filled with.
enum FirstRows<'a> {
    None,
    /// A refreshable view is due at once, unless it is created EMPTY.
    AtNextRefresh,
    Query(Box<QueryPlan>),
    /// All that another table stores.
    Clone(&'a ast::TableName),
}

/// Takes from another table what the statement does not say itself.
fn inherit(model: Definition, schema: &mut ast::Schema, storage: &mut ast::Storage, is_temporary: bool) -> Kind {
    let is_merge_tree = |storage: &ast::Storage| {
        storage
            .engine
            .as_ref()
            .is_some_and(|engine| matches!(TableEngine::by_name(&engine.name), Ok(TableEngine::MergeTree)))
    };
    let own = std::mem::take(storage);
    let mut theirs = model.storage;
    if is_temporary && own.engine.is_none() || own.engine.is_some() && !is_merge_tree(&own) {
        theirs = ast::Storage::default();
    } else if own.engine.is_some() {
        (theirs.ttl, theirs.settings) = Default::default();
    }
    let has_own_key = own.order_by.is_some() || own.primary_key.is_some();
    *storage = ast::Storage {
        engine: own.engine.or(theirs.engine),
        partition_by: own.partition_by.or(theirs.partition_by),
        primary_key: if has_own_key { own.primary_key } else { theirs.primary_key },
        order_by: if has_own_key { own.order_by } else { theirs.order_by },
        sample_by: own.sample_by.or(theirs.sample_by.filter(|_| !has_own_key)),
        ttl: if own.ttl.is_empty() { theirs.ttl } else { own.ttl },
        settings: [theirs.settings, own.settings].concat(),
    };
    if schema.columns.is_empty() {
        *schema = model.schema;
        if !is_merge_tree(storage) {
            (schema.indexes, schema.projections) = Default::default();
            schema.columns.iter_mut().for_each(|column| column.ttl = None);
        }
    }
    if storage.engine.is_none() && matches!(model.kind, Kind::Function(_)) { model.kind } else { Kind::Table }
}

/// Spells out the engine and the sorting key, where they are left to be understood, and checks the settings.
fn complete_storage(execution: &Execution, storage: &mut ast::Storage, is_temporary: bool) -> Result<()> {
    let settings = &execution.settings;
    let default = if is_temporary { &settings.default_temporary_table_engine } else { &settings.default_table_engine };
    let engine =
        storage.engine.get_or_insert_with(|| ast::Method { name: ast::Name::new(default), arguments: Vec::new() });
    let kind = TableEngine::by_name(&engine.name)?;
    storage.settings.retain(|setting| !table_settings::is_for_statement(&engine.name.text, setting));
    table_settings::validate(&engine.name.text, &storage.settings)?;
    if kind == TableEngine::MergeTree {
        super::old_engine_syntax::modernize(storage);
        let primary_key = storage.primary_key.iter().flat_map(catalog::key_parts);
        storage.order_by.get_or_insert_with(|| primary_key.map(ascending).collect());
    }
    Ok(())
}

pub fn ascending(expr: &ast::Expr) -> ast::OrderKey {
    ast::OrderKey { expr: expr.clone(), descending: false, nulls_first: None, collation: None, fill: None }
}

pub fn view(execution: &Execution, create: &ast::CreateView) -> Result<()> {
    let Some(key) = new_key(execution, &create.name, create.temporary, create.if_exists)? else { return Ok(()) };
    let mut query = create.query.clone();
    let mut schema = create.schema.clone();
    inline::inline_functions_of_query(&execution.compiler(), &mut query)?;
    execution.compiler().qualifier(create.temporary).query(&mut query)?;
    if schema.columns.first().is_some_and(|column| column.data_type.is_none() && column.default.is_none()) {
        query = renamed(query, std::mem::take(&mut schema.columns));
    }
    let is_populated = create
        .materialized
        .as_ref()
        .is_some_and(|materialized| materialized.populate && materialized.refresh.is_none());
    let planning = if is_populated { execution.clone() } else { execution.without_reads() };
    let is_planned = create.materialized.is_some() || !has_parameters(&query)?;
    let plan = is_planned.then(|| planning.planner().plan(&query)).transpose()?;
    if let (Some(plan), []) = (&plan, &schema.columns[..]) {
        schema.columns = Definition::columns_like(plan.header());
    }
    schema.columns = execution.compiler().declare_columns(&schema.columns, &[])?;
    let Some(ast::Materialization { to, mut storage, populate, mut refresh }) = create.materialized.clone() else {
        let definition = Definition::new(Kind::View(query), schema, ast::Storage::default(), create.comment.clone())?;
        return add(execution, key, definition, create.if_exists, FirstRows::None);
    };
    match &mut refresh {
        Some(_) if create.temporary => bail!(BadArguments, "a temporary view cannot be refreshed"),
        Some(refresh) => {
            refresh.depends_on.iter_mut().for_each(|view| *view = execution.transaction.lasting_key(view).table_name());
            crate::schedule::expect_no_ring(&execution.transaction, &key, &refresh.depends_on)?;
        }
        None => expect_source(&query)?,
    }
    if to.is_none() {
        complete_storage(execution, &mut storage, false)?;
    }
    let target = to.as_ref().map(|target| execution.transaction.lasting_key(target).table_name());
    let kind = Kind::MaterializedView { query, to: target };
    let definition = Definition { refresh, ..Definition::new(kind, schema, storage, create.comment.clone())? };
    let header = plan.as_ref().map_or(&[][..], |plan| plan.header());
    match &to {
        Some(target) => {
            let table = execution.transaction.table(target)?;
            expect_columns(execution, &table.key, &table.definition, header)
                .map_err(|error| error.at(target.span()))?;
        }
        None => expect_columns(execution, &key, &definition, header).map_err(|error| error.at(create.name.span()))?,
    }
    let rows = match plan {
        Some(plan) if is_populated => FirstRows::Query(Box::new(plan)),
        _ if definition.refresh.is_some() && !populate => FirstRows::AtNextRefresh,
        _ => FirstRows::None,
    };
    add(execution, key, definition, create.if_exists, rows)
}

pub fn dictionary(execution: &Execution, create: &ast::CreateDictionary) -> Result<()> {
    let Some(key) = new_key(execution, &create.name, false, create.if_exists)? else { return Ok(()) };
    add(execution, key, dictionary::declare(&execution.compiler(), create)?, create.if_exists, FirstRows::None)
}

/// A materialized view's columns go by name, so the values of one that its table lacks would be lost.
pub fn expect_columns(execution: &Execution, key: &Key, table: &Definition, selected: &[Field]) -> Result<()> {
    let takes_values =
        |column| !matches!(table.default_kind(column), Some(DefaultKind::Alias | DefaultKind::Materialized));
    match selected.iter().find(|field| !table.position(&field.name).is_some_and(takes_values)) {
        Some(Field { name, .. }) if !execution.settings.allow_materialized_view_with_bad_select => {
            let error = error!(
                ThereIsNoColumn,
                "the query gives a column `{name}`, and `{key}` has none of that name to take it"
            );
            Err(error.with_hint("columns go by name, so give it that of its column with AS"))
        }
        _ => Ok(()),
    }
}

pub fn expect_source(query: &ast::Query) -> Result<()> {
    let first = query.first_select().from.as_ref().map(|from| &from.first.source);
    if matches!(first, Some(TableSource::Function(_) | TableSource::File(_))) {
        let error = error!(
            QueryIsNotSupportedInMaterializedView,
            "a materialized view must read a table that rows are inserted into"
        );
        return Err(error.at(query.span()));
    }
    Ok(())
}

/// The same rows, with the names of `columns`.
fn renamed(query: ast::Query, columns: Vec<ast::ColumnDefinition>) -> ast::Query {
    let span = query.span();
    let mut select = ast::Select::all_of(TableSource::Subquery(query), span);
    if let Some(ast::FromClause { first, .. }) = &mut select.from {
        first.alias = Some(ast::Name::new("view"));
        first.columns = columns.into_iter().map(|column| column.name).collect();
    }
    select.into()
}

/// `None` if there is nothing to do.
fn new_key(
    execution: &Execution,
    name: &ast::TableName,
    is_temporary: bool,
    if_exists: IfExists,
) -> Result<Option<Key>> {
    if is_temporary && name.database.is_some() {
        return Err(error!(BadArguments, "a temporary table is in no database").at(name.span()));
    }
    let key = if is_temporary { Key::new("", &name.table.text) } else { execution.transaction.lasting_key(name) };
    let is_wanted = is_wanted(execution.transaction.manifest_of(key.scope())?, &key, if_exists);
    Ok(is_wanted.map_err(|error| error.at(name.span()))?.then_some(key))
}

/// Whether a table may be put under `key`, and is not to be left out.
pub fn is_wanted(manifest: &Manifest, key: &Key, if_exists: IfExists) -> Result<bool> {
    if key.database == SYSTEM_DATABASE {
        bail!(DatabaseAccessDenied, "the database `system` cannot be changed");
    } else if sqlite::path(manifest, &key.database).is_some() {
        return Err(sqlite::read_only_database(&key.database));
    } else if !key.is_temporary() {
        expect_database(manifest, &key.database)?;
    }
    match (manifest.listing(&key.pair()), if_exists) {
        (Some(_), IfExists::Keep) => Ok(false),
        (Some(listing), _) if listing.is_detached() => bail!(TableAlreadyExists, "there is a detached table `{key}`"),
        (Some(_), IfExists::Fail) => bail!(TableAlreadyExists, "there is already a table `{key}`"),
        (None, IfExists::MustReplace) => bail!(UnknownTable, "there is no table `{key}` to replace"),
        _ => Ok(true),
    }
}

/// OR REPLACE is for giving a thing another definition. It must not take the rows of a table for something that has
/// none of its own, which is more likely a clash of names.
fn expect_replaceable(execution: &Execution, new: &Stored) -> Result<()> {
    let Some(old) = execution.transaction.find(&new.key)? else { return Ok(()) };
    let is_table = matches!(old.definition.kind, Kind::Table | Kind::Function(_));
    let is_clash = match new.definition.kind {
        Kind::Dictionary(_) => !old.definition.is_dictionary(),
        Kind::MaterializedView { to: None, .. } if !is_table => false,
        Kind::View(_) | Kind::MaterializedView { .. } => {
            execution.transaction.has_rows(&old)? || !old.entry.detached_parts.is_empty()
        }
        Kind::Table | Kind::Function(_) => false,
    };
    if is_clash {
        let key = &new.key;
        let old = old.definition.engine_name();
        let new = new.definition.engine_name();
        let error = error!(IncorrectQuery, "`{key}` is a {old}, which a {new} does not replace");
        return Err(error.with_hint("choose another name, or DROP it first"));
    }
    guards::expect_small_table(&execution.settings, &old.key, &old.entry.parts)
}

/// Adds every stored value of `source`, as it is and not as a default would now make it.
fn add_clone(execution: &Execution, writes: &mut Writes, table: &Stored, source: &ast::TableName) -> Result<()> {
    let names = match execution.transaction.find(&execution.transaction.key(source)?)? {
        Some(source) => source.definition.stored_fields(),
        None => table.definition.stored_fields(),
    };
    let (columns, fields): (Vec<_>, Vec<_>) =
        names.into_iter().filter_map(|field| Some((table.definition.position(&field.name)?, field))).unzip();
    let names = fields.into_iter().map(|field| ast::Expr::identifier(ast::Name::new(field.name)));
    let select = ast::Select::of(names.collect(), TableSource::Table(source.clone()), source.span());
    writes.add_query(table, &columns, execution.planner().plan(&select.into())?)
}

/// The table appears together with its first rows, or not at all.
fn add(
    execution: &Execution,
    key: Key,
    mut definition: Definition,
    if_exists: IfExists,
    rows: FirstRows,
) -> Result<()> {
    inline::inline_functions(&execution.compiler(), &mut definition)?;
    execution.compiler().qualifier(key.is_temporary()).definition(&mut definition)?;
    definition.settle_zone();
    let entry = TableEntry::new(definition.text(&key), definition.fields.len());
    let table = Stored { key, entry, definition, snapshot: Snapshot::default() };
    validate::table(&execution.without_reads().compiler(), &table)?;
    validate::expect_ttl_of_row(&execution.compiler(), &table.definition, None)?;
    validate::expect_dimensions_in_key(&execution.compiler(), &table)?;
    validate::expect_projections(&execution.compiler(), &table.definition, None)?;
    expect_replaceable(execution, &table)?;
    let mut settings = execution.settings.clone();
    if let FirstRows::Clone(_) = rows {
        settings = Settings {
            max_threads: settings.max_threads,
            optimize_on_insert: false,
            max_partitions_per_insert_block: 0,
            max_partitions_to_read: 0,
            ..Settings::default()
        };
    }
    let execution = &Execution { settings, ..execution.clone() };
    let mut writes = Writes::new(execution, table.key.scope());
    let refresh_time = if let FirstRows::AtNextRefresh = rows { engine::unix_time() } else { 0 };
    match (rows, &table.definition.kind) {
        (FirstRows::None | FirstRows::AtNextRefresh, _) => {}
        (FirstRows::Clone(source), _) => add_clone(execution, &mut writes, &table, source)?,
        (FirstRows::Query(plan), Kind::MaterializedView { .. }) => writes.add_to_view(&table, *plan)?,
        (FirstRows::Query(plan), _) => {
            // Declared columns are filled in order, or by name if the query gives only some of them.
            let by_name = plan.header().iter().map(|Field { name, .. }| table.definition.position(name));
            let ordinary = table.definition.ordinary();
            let columns = by_name.collect::<Option<Vec<_>>>().filter(|columns| columns.len() != ordinary.len());
            writes.add_query(&table, &columns.unwrap_or(ordinary), *plan)?;
        }
    }
    writes.commit_with(|commit| {
        if !is_wanted(&commit.manifest, &table.key, if_exists)? {
            return Ok(None);
        }
        let entry = commit.new_table(table.entry.definition.clone(), table.definition.fields.len());
        let id = entry.id;
        commit.manifest.insert(table.key.pair(), TableEntry { refresh_time, ..entry });
        Ok(Some(id))
    })
}
