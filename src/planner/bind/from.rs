//! The FROM clause: tables, views, named queries and table functions.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use base::{Result, bail, error};
use column::{Field, Scalar};
use expr::Expr;
use syntax::ast::{self, ExprKind, FromStep, TableSource, dotted};
use table::{ChunkTable, Table};
use text::ToText;

use super::scope::NamedQuery;
use super::sources::SourceName;
use super::tables::{BoundFrom, Tables};
use super::{Binder, BoundQuery, NamedExpr, apply_settings};
use crate::plan::{Plan, Scan, Step};
use crate::{AliasColumns, Relation};

/// The virtual columns that are computed by expressions, and not read from a table.
const VIRTUAL_COLUMNS: [&str; 3] = ["_database", "_sample_factor", "_table"];

/// The engine of the tables that give other rows each time they are read.
const RANDOM_ENGINE: &str = "GenerateRandom";

pub fn one_row() -> BoundQuery {
    scan(Arc::new(ChunkTable::one()), String::new())
}

pub fn scan(table: Arc<dyn Table>, name: String) -> BoundQuery {
    BoundQuery::of_plan(Plan::new(Step::Scan(Scan::new(table, name)), Vec::new()))
}

impl Binder<'_> {
    /// Takes `prewhere` if one of the tables has all the columns that it names.
    pub(super) fn from(
        &mut self,
        clause: Option<&ast::FromClause>,
        prewhere: &mut Option<&ast::Expr>,
    ) -> Result<BoundFrom> {
        let Some(clause) = clause else {
            return Ok(BoundFrom::of_query(one_row(), &["one".into(), "system.one".into()]));
        };
        let mut from = self.table(&clause.first, clause)?;
        self.filter_table(&mut from, prewhere)?;
        for step in &clause.steps {
            from = match step {
                FromStep::Join(join) => {
                    if clause.first.is_final
                        && !join.table.is_final
                        && matches!(join.table.source, TableSource::Table(_))
                    {
                        self.settings
                            .compatibility
                            .expect_same_rules_for("FINAL")
                            .map_err(|error| error.at(join.span))?;
                    }
                    let mut right = self.table(&join.table, clause)?;
                    self.filter_table(&mut right, prewhere)?;
                    self.join(from, right, join).map_err(|error| error.at(join.span))?
                }
                FromStep::ArrayJoin(array_join) => self.array_join(from, array_join)?,
            };
        }
        Ok(from)
    }

    /// Runs `bind` with `tables` in view. They are hidden again afterwards, since a later table must not see them.
    pub(super) fn over_tables<T>(&mut self, tables: &Tables, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scope_mut().tables = tables.clone();
        let result = bind(self);
        let scope = self.scope_mut();
        scope.tables = Tables::default();
        // A later step may give the same names other values.
        scope.aliases.bound.retain(|_, bound| bound.as_constant().is_some());
        scope.subqueries.retain(|_, bound| bound.as_constant().is_some());
        result
    }

    fn table(&mut self, table: &ast::TableExpr, clause: &ast::FromClause) -> Result<BoundFrom> {
        let mut qualifiers = Vec::from_iter(table.alias.iter().map(|alias| alias.text.clone()));
        if let TableSource::Table(name) = &table.source {
            let database = name
                .database
                .as_ref()
                .map_or_else(|| self.catalog.current_database(), |database| database.text.clone());
            qualifiers.extend([name.table.text.clone(), format!("{database}.{}", name.table.text)]);
        }
        let source = source_of(table, clause);
        let mut from = self.source(source, table.is_final, &qualifiers).map_err(|error| error.at(table.span))?;
        if let Some(sample) = &table.sample {
            self.sample(&mut from, source, sample).map_err(|error| error.at(table.span))?;
        }
        if !table.columns.is_empty() {
            let columns = from.tables.columns().iter().filter(|column| column.is_in_asterisk);
            let mut columns = Vec::from_iter(
                columns.map(|column| NamedExpr { name: column.name.clone(), expr: column.expr.clone() }),
            );
            rename(&mut columns, &table.columns)?;
            from.tables = Tables::new(columns, &qualifiers);
        }
        Ok(from)
    }

    fn source(&mut self, source: &TableSource, is_final: bool, qualifiers: &[String]) -> Result<BoundFrom> {
        let of_query = |bound: BoundQuery| match is_final {
            true => bail!(IllegalFinal, "a subquery takes no FINAL; write it after the table inside"),
            false => Ok(BoundFrom::of_query(bound, qualifiers)),
        };
        let catalog = self.catalog;
        let settings = &self.settings.clone();
        let (name, relation) = match source {
            TableSource::Subquery(query) => return of_query(self.query(query)?),
            TableSource::Reshaped(reshape) => return of_query(self.reshaped(reshape)?),
            TableSource::Table(name) => match self.named_query(name)? {
                Some(bound) => return of_query(bound),
                None => (name.table.text.clone(), catalog.relation(name, is_final, settings)?),
            },
            TableSource::File(ast::Name { text: path, .. }) => {
                (path.clone(), catalog.table_function("file", &[Scalar::string(&**path)], is_final, settings)?)
            }
            TableSource::Function(function) => match (&*function.name.table.text, &function.arguments[..]) {
                ("view", [ast::Expr { kind: ExprKind::Subquery(query), .. }]) => return of_query(self.query(query)?),
                _ => return self.table_function(function, is_final, qualifiers),
            },
            TableSource::Explain(explain) => {
                (String::new(), catalog.statement_result(&ast::Statement::Explain(explain.clone()), settings)?.into())
            }
            TableSource::Describe(statement) => (String::new(), catalog.statement_result(statement, settings)?.into()),
        };
        let source_name = match source {
            TableSource::Table(ast::TableName { database, table }) => Some(SourceName::Table {
                database: database.as_ref().map(|database| database.text.clone()),
                table: table.text.clone(),
            }),
            TableSource::File(path) => {
                Some(SourceName::Function { name: "file".into(), arguments: vec![Scalar::string(&*path.text)] })
            }
            _ => None,
        };
        let source = source_name.map(|name| self.sources.number(name, is_final, settings));
        self.relation(name, relation, source, HashMap::new(), qualifiers)
    }

    fn relation(
        &mut self,
        name: String,
        relation: Relation,
        source: Option<usize>,
        parameters: HashMap<String, Scalar>,
        qualifiers: &[String],
    ) -> Result<BoundFrom> {
        match relation {
            Relation::Table { table, aliases, text_indexes } => {
                let source = source.filter(|_| table.engine() != RANDOM_ENGINE);
                let plan = Plan::new(Step::Scan(Scan { source, ..Scan::new(table.clone(), name) }), Vec::new());
                let mut from = BoundFrom::of_query(BoundQuery::of_plan(plan), qualifiers);
                for (position, column) in from.tables.columns_mut().iter_mut().enumerate() {
                    if table.is_hidden(position) {
                        column.hide(table.is_virtual(position));
                    }
                }
                self.add_alias_columns(&mut from.tables, &aliases, qualifiers)?;
                self.note_text_indexes(&from.tables, text_indexes)?;
                Ok(from)
            }
            Relation::View { query, columns, hidden, zone } => {
                let _zone = zone.pin();
                let outer = std::mem::replace(&mut self.view_parameters, parameters);
                let bound = self.query_within(0, &query).and_then(|bound| declared(bound, &columns));
                self.view_parameters = outer;
                // Of views within views, only the innermost is named.
                let in_view = |error: base::Error| {
                    if error.message().contains("in the view") {
                        error
                    } else {
                        error.context(format!("in the view `{name}`"))
                    }
                };
                let mut from = BoundFrom::of_query(bound.map_err(|error| in_view(error.without_span()))?, qualifiers);
                for position in hidden {
                    let column = &mut from.tables.columns_mut()[position];
                    column.hide(VIRTUAL_COLUMNS.contains(&&*column.name));
                }
                Ok(from)
            }
        }
    }

    /// `hasColumnInTable(database, table, column)`.
    pub(super) fn has_column_in_table(&mut self, arguments: [&ast::Expr; 3]) -> Result<Expr> {
        let [database, table, column] =
            arguments.map(|name| self.constant(name, "an argument of hasColumnInTable").map(|name| name.to_text()));
        let name = ast::TableName { database: Some(ast::Name::new(database?)), table: ast::Name::new(table?) };
        let column = column?;
        let from = self.source(&TableSource::Table(name), false, &[])?;
        Ok(Expr::truth(from.tables.columns().iter().any(|own| own.is_in_patterns && own.name == column)))
    }

    /// ALIAS columns may name each other in any order, just as aliases do.
    pub(super) fn add_alias_columns(
        &mut self,
        tables: &mut Tables,
        AliasColumns { columns: aliases, zone }: &AliasColumns,
        qualifiers: &[String],
    ) -> Result<()> {
        if aliases.is_empty() {
            return Ok(());
        }
        let _zone = zone.pin();
        let definitions = Vec::from_iter(aliases.iter().map(|(field, definition)| {
            let typed = ast::Expr::call(
                "_CAST",
                vec![definition.clone(), ast::Expr::string(field.data_type.to_string(), definition.span)],
                definition.span,
            );
            ast::Expr { alias: Some(ast::Name::new(&field.name)), ..typed }
        }));
        let values = self.in_scope(0, |binder| {
            binder.scope_mut().tables = tables.clone();
            binder.scope_mut().collect_aliases(&definitions);
            let values = binder.expressions(&definitions).map_err(|error| error.without_span())?;
            Ok(Vec::from_iter(values.iter().map(|value| binder.scope().inline_values(value))))
        })?;
        for ((field, _), expr) in aliases.iter().zip(values) {
            tables.add(NamedExpr { name: field.name.clone(), expr }, qualifiers.into(), true);
            let is_virtual = VIRTUAL_COLUMNS.contains(&&*field.name);
            if let Some(column) = tables.columns_mut().last_mut()
                && (is_virtual || !self.settings.asterisk_include_alias_columns)
            {
                column.hide(is_virtual);
            }
        }
        Ok(())
    }

    /// A query that WITH has named, bound in the scope of its definition.
    fn named_query(&mut self, name: &ast::TableName) -> Result<Option<BoundQuery>> {
        let text = &name.table.text;
        let find = |level: usize| {
            self.scopes[level]
                .queries
                .get(text)
                .filter(|found| !matches!(found, NamedQuery::BeingBound))
                .map(|found| (level, found.clone()))
        };
        let Some((level, found)) = (0..self.scopes.len()).rev().find_map(find).filter(|_| name.database.is_none())
        else {
            return Ok(None);
        };
        self.scopes[level].note_found();
        let NamedQuery::Written { query, columns, is_recursive } = &found else {
            return Ok(if let NamedQuery::Rows(rows) = found { Some(scan(rows, text.clone())) } else { None });
        };
        // It sees the names that its query defines, but not that query's tables.
        let tables = std::mem::take(&mut self.scopes[level].tables);
        self.scopes[level].queries.insert(text.clone(), NamedQuery::BeingBound);
        let bound = match &**query {
            ast::Query::SetOperation(union) if *is_recursive => self.recursive_query(level, text, union, columns),
            query => self.query_where_used(level, query).and_then(|bound| renamed(bound, columns)),
        };
        self.scopes[level].tables = tables;
        self.scopes[level].queries.insert(text.clone(), found.clone());
        bound.map(Some)
    }

    /// Binds a query that the scope at `level` has named. For a name that is unknown there, it borrows an alias from
    /// the queries that use it.
    fn query_where_used(&mut self, level: usize, query: &ast::Query) -> Result<BoundQuery> {
        let users = self.scopes[level + 1..].iter().flat_map(|scope| &scope.aliases.definitions);
        let borrowed = users.map(|(name, definition)| (name.clone(), definition.clone())).collect();
        self.in_scope(level + 1, |binder| {
            binder.scope_mut().borrowed_aliases = borrowed;
            binder.query(query)
        })
    }

    fn table_function(
        &mut self,
        function: &ast::TableFunction,
        is_final: bool,
        qualifiers: &[String],
    ) -> Result<BoundFrom> {
        let name = &function.name.table.text;
        // The arguments of a view are written `name = value`.
        let assignments = function.arguments.iter().map(|argument| match argument.arguments_of("equals")? {
            [name, value] => Some((name.as_name()?, value)),
            _ => None,
        });
        if let Some(assignments) = assignments.collect::<Option<Vec<_>>>().filter(|assignments| !assignments.is_empty())
        {
            let parameters = assignments
                .into_iter()
                .map(|(name, value)| Ok((name.text.clone(), self.constant(value, "an argument of a view")?)));
            let parameters = parameters.collect::<Result<_>>()?;
            let view = self.catalog.relation(&function.name, is_final, &self.settings)?;
            return self.relation(name.clone(), view, None, parameters, qualifiers);
        }
        // The options of DuckDB's readers, as `header = true`, are no values.
        if name.starts_with("read_") || name.ends_with("_scan") {
            let unknown = error!(UnknownFunction, "unknown table function `{name}`");
            return Err(super::habits::respelled(unknown, name, &function.arguments));
        }
        self.settings.compatibility.expect_same_rules_for(name)?;
        let arguments = self.table_function_arguments(function)?;
        let mut settings = self.settings.clone();
        if !function.settings.is_empty() {
            apply_settings(Rc::make_mut(&mut settings), &function.settings)?;
        }
        let relation = self.catalog.table_function(name, &arguments, is_final, &settings)?;
        let path = arguments.first().filter(|_| name == "file").map(ToText::to_text).unwrap_or_default();
        let source = self.sources.number(SourceName::Function { name: name.clone(), arguments }, is_final, &settings);
        self.relation(path, relation, Some(source), HashMap::new(), qualifiers)
    }

    pub fn table_function_arguments(&mut self, function: &ast::TableFunction) -> Result<Vec<Scalar>> {
        const WHAT: &str = "an argument of a table function";
        let mut values = Vec::new();
        for argument in &function.arguments {
            if let ExprKind::Identifier(parts) = &argument.kind
                && self.definition_of(&parts[0].text).is_none()
            {
                values.push(Scalar::string(dotted(parts)));
                continue;
            }
            // It is another server that calls a table function among the arguments of `remote`.
            if function.name.table.text.to_ascii_lowercase().starts_with("remote")
                && values.len() == 1
                && argument.as_call().is_some()
                && self.expression(argument).is_err_and(|error| error.code() == base::Code::UnknownFunction)
            {
                values.push(Scalar::string(argument.to_string()));
                continue;
            }
            let as_map = headers_as_map(argument);
            for value in self.arguments(std::slice::from_ref(as_map.as_ref().unwrap_or(argument)))? {
                values.push(self.computed_now(&value, WHAT, argument.span)?);
            }
        }
        Ok(values)
    }
}

/// `headers('name' = 'value', …)` among the arguments of a table function.
fn headers_as_map(argument: &ast::Expr) -> Option<ast::Expr> {
    let pairs = argument.arguments_of("headers")?.iter().map(|pair| pair.arguments_of("equals"));
    Some(ast::Expr::call("map", pairs.collect::<Option<Vec<_>>>()?.concat(), argument.span))
}

/// What a table of `clause` reads. The alias of another table of the clause stands for that one's source.
fn source_of<'a>(table: &'a ast::TableExpr, clause: &'a ast::FromClause) -> &'a TableSource {
    let joined = clause.steps.iter().filter_map(|step| match step {
        FromStep::Join(join) => Some(&join.table),
        FromStep::ArrayJoin(_) => None,
    });
    let mut others = Vec::from_iter(joined.chain([&clause.first]).filter(|other| !std::ptr::eq(*other, table)));
    let mut source = &table.source;
    while let TableSource::Table(ast::TableName { database: None, table: name }) = source
        && let Some(position) = others.iter().position(|other| other.alias.as_ref() == Some(name))
    {
        source = &others.swap_remove(position).source;
    }
    source
}

pub fn renamed(mut bound: BoundQuery, names: &[ast::Name]) -> Result<BoundQuery> {
    rename(&mut bound.columns, names)?;
    bound.redefined.retain(|_| names.is_empty());
    Ok(bound)
}

fn rename(columns: &mut [NamedExpr], names: &[ast::Name]) -> Result<()> {
    if !names.is_empty() && names.len() != columns.len() {
        return Err(
            error!(BadArguments, "{} names are given for {} columns", names.len(), columns.len()).at(names[0].span)
        );
    }
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(&name.text));
    Ok(())
}

/// A view's result, as its declaration has it.
fn declared(mut bound: BoundQuery, columns: &[Field]) -> Result<BoundQuery> {
    // A name that was made from an expression need not be spelled today as it was when the view was stored.
    let is_made_up = |name: &str| name.contains(['(', '.']);
    let in_place = |position: usize, name: &str| {
        let column = bound.columns.get(position).filter(|_| bound.columns.len() == columns.len())?;
        (is_made_up(name) || is_made_up(&column.name)).then_some(column)
    };
    let find =
        |position, name: &str| bound.columns.iter().find(|column| column.name == name).or(in_place(position, name));
    let column = |(position, field): (usize, &Field)| match find(position, &field.name) {
        Some(column) => Ok(NamedExpr { name: field.name.clone(), expr: column.expr.clone().cast(&field.data_type)? }),
        None => bail!(ThereIsNoColumn, "the query has no column `{}`", field.name),
    };
    if !columns.is_empty() {
        bound.columns = columns.iter().enumerate().map(column).collect::<Result<_>>()?;
        bound.redefined.clear();
    }
    Ok(bound)
}
