//! What names mean inside one query.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use base::{Result, Span, error};
use expr::{ColumnId, Expr};
use syntax::ast;

use super::deferred::{Deferred, Kind};
use super::{Bound, Named};
use crate::plan::substitute;

#[derive(Default)]
pub struct Scope {
    pub tables: Tables,
    pub aliases: Aliases,
    pub queries: HashMap<String, NamedQuery>,
    pub windows: Vec<(ast::Name, ast::Window)>,
    /// The lambdas around the expression that is being bound, the innermost last.
    pub lambdas: Vec<LambdaScope>,
    pub deferred: Vec<Deferred>,
    /// The subqueries so far, so that one which is written twice is one value.
    pub subqueries: HashMap<ast::Expr, Expr>,
    /// Each key of the aggregation, and the column that has its value afterwards.
    pub group_keys: HashMap<Expr, Expr>,
    /// Whether keys are to be replaced while binding, because they change type.
    pub binds_to_keys: bool,
    pub is_aggregated: bool,
    /// Where each column was last named, for errors about it.
    pub mentions: HashMap<ColumnId, (String, Span)>,
    /// The columns of FROM that an aggregation has used up.
    pub aggregated_columns: HashSet<ColumnId>,
}

#[derive(Default)]
pub struct Aliases {
    pub definitions: HashMap<String, Rc<ast::Expr>>,
    /// Further definitions of the same names, which have to mean the same.
    pub repeated: Vec<ast::Expr>,
    pub bound: HashMap<String, Expr>,
    /// Within its own definition, an alias does not hide the column of its name.
    pub being_bound: Vec<String>,
}

#[derive(Default)]
pub struct LambdaScope {
    pub parameters: Vec<Named>,
    pub aliases: Aliases,
}

/// What a name in WITH stands for.
#[derive(Clone)]
pub enum NamedQuery {
    Written {
        query: Rc<ast::Query>,
        columns: Vec<ast::Name>,
        is_recursive: bool,
    },
    /// Within its own definition, a recursive query's name stands for the rows of the round before.
    Rows(std::sync::Arc<dyn storage::Table>),
    /// Within its own definition, any other query's name means what it did before.
    BeingBound,
}

impl Aliases {
    /// Notes the aliases at any depth, but not inside a lambda or subquery, which has its own.
    pub fn collect(&mut self, expr: &ast::Expr) {
        if let Some(alias) = &expr.alias {
            match self.definitions.get(&alias.text) {
                None => drop(self.definitions.insert(alias.text.clone(), Rc::new(expr.clone()))),
                Some(known) if **known != *expr => self.repeated.push(expr.clone()),
                Some(_) => {}
            }
        }
        if !matches!(expr.kind, ast::ExprKind::Lambda(_) | ast::ExprKind::Asterisk(_)) {
            expr.children().into_iter().for_each(|child| self.collect(child));
        }
    }

    pub fn available(&self, name: &str) -> Option<Rc<ast::Expr>> {
        self.definitions.get(name).filter(|_| !self.being_bound.iter().any(|busy| busy == name)).cloned()
    }
}

impl Scope {
    pub fn collect_aliases<'a>(&mut self, expressions: impl IntoIterator<Item = &'a ast::Expr>) {
        expressions.into_iter().for_each(|expr| self.aliases.collect(expr));
    }

    /// `expr` with the deferred columns that are plain values spelled out.
    pub fn inline_values(&self, expr: &Expr) -> Expr {
        substitute(expr, |id| match &self.deferred.iter().find(|deferred| deferred.slot.id == id)?.kind {
            Kind::Value(value) => Some(self.inline_values(value)),
            _ => None,
        })
    }
}

/// The columns of a FROM clause.
#[derive(Clone, Default)]
pub struct Tables {
    columns: Vec<Visible>,
    by_name: HashMap<String, Vec<usize>>,
    /// How many tables they come from.
    count: usize,
    /// Whether a name must be in only one table even where there are just two.
    pub is_strict: bool,
}

#[derive(Clone)]
pub struct Visible {
    pub name: String,
    pub expr: Expr,
    /// The ways to name its table, such as `t` and `db.t`. The first is used in the names of result columns.
    pub qualifiers: Rc<[String]>,
    pub table: usize,
    pub is_in_asterisk: bool,
    /// True of both sides' columns in USING, whose plain name means the two together.
    pub needs_qualifier: bool,
}

impl Tables {
    pub fn new(columns: Vec<Named>, qualifiers: &[String]) -> Self {
        let (mut tables, qualifiers): (_, Rc<[String]>) = (Self { count: 1, ..Self::default() }, qualifiers.into());
        columns.into_iter().for_each(|column| tables.add(column, qualifiers.clone(), true));
        tables
    }

    pub fn add(&mut self, Named { name, expr }: Named, qualifiers: Rc<[String]>, is_in_asterisk: bool) {
        self.push(Visible { name, expr, qualifiers, table: 0, is_in_asterisk, needs_qualifier: false });
    }

    fn push(&mut self, column: Visible) {
        self.by_name.entry(column.name.clone()).or_default().push(self.columns.len());
        self.columns.push(column);
    }

    pub fn columns(&self) -> &[Visible] {
        &self.columns
    }

    /// The names must be left as they are.
    pub fn columns_mut(&mut self) -> &mut [Visible] {
        &mut self.columns
    }

    /// The columns of a join: `shared` ones from USING, then those of each side.
    pub fn joined(self, right: Self, shared: Vec<Named>) -> Self {
        let mut joined = Self { count: self.count + right.count, ..Self::default() };
        shared.into_iter().for_each(|column| joined.add(column, Rc::default(), true));
        self.columns.into_iter().for_each(|column| joined.push(column));
        right
            .columns
            .into_iter()
            .for_each(|column| joined.push(Visible { table: column.table + self.count, ..column }));
        joined
    }

    fn named(&self, name: &str) -> impl Iterator<Item = (usize, &Visible)> {
        self.by_name.get(name).into_iter().flatten().map(|&index| (index, &self.columns[index]))
    }

    /// The position of a column. Of two tables the left one wins; among more, a name must be in only one. Within a
    /// table, the last column of a name wins.
    pub fn find(&self, qualifier: Option<&str>, name: &str) -> Result<Option<usize>> {
        let mut matches = Vec::from_iter(self.named(name).filter(|(_, column)| match qualifier {
            Some(qualifier) => column.qualifiers.iter().any(|known| known == qualifier),
            None => !column.needs_qualifier,
        }));
        // `t.a` is first of all the column of the table that goes by `t`, and not by an alias.
        let is_own_name = |(_, column): &(usize, &Visible)| column.qualifiers.first().map(String::as_str) == qualifier;
        if qualifier.is_some() && matches.iter().any(is_own_name) {
            matches.retain(is_own_name);
        }
        let Some(&(_, first)) = matches.first() else { return Ok(None) };
        match matches.iter().find(|(_, other)| (self.count > 2 || self.is_strict) && other.table != first.table) {
            Some((_, other)) if !first.qualifiers.is_empty() => {
                let error = error!(AmbiguousIdentifier, "more than one table has a column `{name}`");
                Err(error.with_hint(format!("write `{}` or `{}`", first.qualified(), other.qualified())))
            }
            _ => Ok(matches
                .iter()
                .rfind(|(_, column)| column.table == first.table && column.qualifiers == first.qualifiers)
                .map(|found| found.0)),
        }
    }

    /// The name of a column in a result, which has its table's if the plain name would not find it.
    pub fn result_name(&self, index: usize) -> String {
        let column = &self.columns[index];
        let finds = |found: usize| self.columns[found].table == column.table;
        if self.find(None, &column.name).is_ok_and(|found| found.is_none_or(finds)) {
            column.name.clone()
        } else {
            column.qualified()
        }
    }
}

impl Visible {
    pub fn qualified(&self) -> String {
        self.qualifiers.first().map_or_else(|| self.name.clone(), |table| format!("{table}.{}", self.name))
    }
}

/// A FROM clause, or the part of it that has been bound.
pub struct From {
    pub plan: crate::plan::Plan,
    pub tables: Tables,
    pub totals: Option<super::aggregate::BoundTotals>,
}

impl From {
    /// Constants stay constants, so that the enclosing query can use them where it must have one.
    pub fn of_query(mut bound: Bound, qualifiers: &[String]) -> Self {
        let before = bound.values();
        bound.plan.materialize(
            bound.columns.iter_mut().map(|column| &mut column.expr).filter(|expr| expr.as_constant().is_none()),
        );
        if let Some(totals) = &mut bound.totals {
            totals.define(bound.columns.iter().map(|column| &column.expr).zip(&before));
        }
        Self { plan: bound.plan, tables: Tables::new(bound.columns, qualifiers), totals: bound.totals }
    }

    /// Makes a column of the plan of each constant and ALIAS column, so that a later step can give it another value.
    pub fn materialize(&mut self) {
        self.plan.materialize(self.tables.columns.iter_mut().map(|column| &mut column.expr));
    }
}
