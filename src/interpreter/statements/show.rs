//! SHOW and EXISTS. A list is a query of a system table.

use base::{Result, error};
use catalog::{SYSTEM_DATABASE, expect_database, has_database, sqlite};
use syntax::ast::{self, Like, ObjectKind, Show};
use syntax::quote_string;

use crate::execution::Execution;
use crate::output::Rows;
use crate::system::{self, Listing, row};

pub fn interpret(execution: &Execution, show: &Show) -> Result<Rows> {
    match show {
        Show::Create { kind, name } => {
            Listing("statement String", vec![row![definition(execution, *kind, name)?]]).into_rows()
        }
        Show::Setting(name) => {
            execution.settings.clone().reset(&name.text).map_err(|error| error.at(name.span))?;
            let settings = execution.settings.describe().into_iter().filter(|setting| setting.name == name.text);
            Listing("value String", settings.map(|setting| row![setting.value]).collect()).into_rows()
        }
        Show::List { subject, like, filter, limit } => {
            let (sql, name) = query_of(execution, subject)?;
            let ast::Query::Select(mut select) = syntax::parse_query(&sql)? else {
                unreachable!("a list is one SELECT")
            };
            let span = Default::default();
            let like = like.as_ref().map(|Like { pattern, negated, any_case }| {
                let function =
                    [["like", "ilike"], ["notLike", "notILike"]][usize::from(*negated)][usize::from(*any_case)];
                ast::Expr::call(
                    function,
                    vec![ast::Expr::identifier(ast::Name::new(name)), ast::Expr::string(&**pattern, span)],
                    span,
                )
            });
            let conditions = select.filter.take().into_iter().chain(like).chain(filter.as_deref().cloned());
            select.filter = conditions.reduce(|left, right| ast::Expr::call("and", vec![left, right], span));
            select.limit = limit.as_deref().cloned();
            Rows::of_plan(execution.planner().plan_result(&ast::Query::Select(select))?)
        }
    }
}

/// The query that makes a list, and the column that LIKE is tried on.
fn query_of(execution: &Execution, subject: &ast::Listing) -> Result<(String, &'static str)> {
    let of_table = |name| {
        let key = execution.transaction.key(name)?;
        execution
            .transaction
            .table(name)
            .map(|_| format!("database = {} AND table = {}", quote_string(key.database), quote_string(key.name)))
    };
    Ok(match subject {
        ast::Listing::Databases => ("SELECT name FROM system.databases ORDER BY name".into(), "name"),
        ast::Listing::Functions => ("SELECT * FROM system.functions ORDER BY name".into(), "name"),
        ast::Listing::Engines => ("SELECT * FROM system.table_engines ORDER BY name".into(), "name"),
        ast::Listing::Settings { changed } => (
            format!(
                "SELECT name, type, value FROM system.settings WHERE changed >= {} ORDER BY name",
                u8::from(*changed)
            ),
            "name",
        ),
        ast::Listing::Tables { database, temporary, full } => {
            let name = database.as_ref().map_or(&execution.session.database, |database| &database.text);
            expect_database(execution.transaction.manifest()?, name)?;
            let columns = if *full { "name, engine" } else { "name" };
            let database = quote_string(if *temporary { "" } else { name });
            (format!("SELECT {columns} FROM system.tables WHERE database = {database} ORDER BY name"), "name")
        }
        ast::Listing::Dictionaries(database) => {
            let name = quote_string(database.as_ref().map_or(&execution.session.database, |database| &database.text));
            (format!("SELECT name FROM system.dictionaries WHERE database = {name} ORDER BY name"), "name")
        }
        ast::Listing::Columns { table, full } => {
            let more =
                if *full { ", CAST(NULL, 'Nullable(String)') AS collation, comment, '' AS privileges" } else { "" };
            let sql = format!(
                "SELECT name AS field, type, if(startsWith(type, 'Nullable') OR startsWith(type, 'LowCardinality(Nullable'), 'YES', 'NO') AS `null`, \
                 multiIf(is_in_primary_key, 'PRI SOR', is_in_sorting_key, 'SOR', '') AS key, nullIf(default_expression, '') AS `default`, \
                 '' AS extra{more} FROM system.columns WHERE {} ORDER BY field",
                of_table(table)?
            );
            (sql, "field")
        }
        ast::Listing::Indexes(table) => {
            let filter = of_table(table)?;
            let nothing = "0 AS cardinality, NULL AS sub_part, NULL AS packed, NULL AS `null`";
            let rest = "'' AS comment, '' AS index_comment, 'YES' AS visible";
            let sql = format!(
                "SELECT * FROM (SELECT table, 1 AS non_unique, 'PRIMARY' AS key_name, position AS seq_in_index, part AS pk_col, 'A' AS collation, \
                 {nothing}, 'PRIMARY' AS index_type, {rest}, '' AS expression FROM system.primary_keys WHERE {filter} UNION ALL \
                 SELECT table, 1, name, 1, '', NULL, {nothing}, upper(type), {rest}, expr FROM system.data_skipping_indices WHERE {filter}) \
                 ORDER BY index_type, expression, seq_in_index"
            );
            (sql, "key_name")
        }
    })
}

fn definition(execution: &Execution, kind: ObjectKind, name: &ast::TableName) -> Result<String> {
    if kind == ObjectKind::Database {
        expect_database(execution.transaction.manifest()?, &name.table.text).map_err(|error| error.at(name.span()))?;
        return Ok(format!("{:#}", system::database(&execution.compiler(), &name.table.text)?));
    }
    let table = sqlite::table(&execution.compiler(), &execution.transaction.key(name)?)?
        .map_or_else(|| execution.transaction.table(name), Ok)?;
    if kind == ObjectKind::View && !table.definition.is_view() {
        return Err(error!(BadArguments, "`{}` is not a view", table.key).at(name.span()));
    }
    Ok(sources::hide_secrets(&format!("{:#}", table.definition.statement(&table.key))).into())
}

pub fn exists(execution: &Execution, kind: ObjectKind, name: &ast::TableName) -> Result<Rows> {
    let key = execution.transaction.key_of_kind(kind, name)?;
    let exists = match kind {
        ObjectKind::Database => has_database(execution.transaction.manifest()?, &name.table.text),
        ObjectKind::Table if key.database == SYSTEM_DATABASE => system::names().any(|known| known == key.name),
        ObjectKind::View => execution.transaction.find(&key)?.is_some_and(|table| table.definition.is_view()),
        ObjectKind::Dictionary => {
            execution.transaction.find(&key)?.is_some_and(|table| table.definition.is_dictionary())
        }
        _ => execution.transaction.find(&key)?.is_some() || sqlite::table(&execution.compiler(), &key)?.is_some(),
    };
    Listing("result UInt8", vec![row![exists]]).into_rows()
}
