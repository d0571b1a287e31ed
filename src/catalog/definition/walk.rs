//! Visiting every expression and source of a definition, also those in its subqueries.

use base::Result;
use syntax::ast::{self, ExprKind, FromStep, GroupKeys, JoinConstraint, Query, TableSource, WithItem};

use crate::{Definition, Kind};

pub enum Node<'a> {
    Source(&'a mut TableSource),
    Expr(&'a mut ast::Expr),
}

/// The names that the enclosing queries define, which are therefore no table's.
#[derive(Default)]
pub struct Defined {
    pub queries: Vec<String>,
    pub aliases: Vec<String>,
}

pub enum Next {
    /// Visit the parts of the node, as they now are.
    Descend,
    Skip,
}

type Visit<'a> = &'a mut dyn FnMut(Node, &Defined) -> Result<Next>;

/// Visits each node before its parts.
pub struct Walk<'a> {
    visit: Visit<'a>,
    defined: Defined,
}

impl<'a> Walk<'a> {
    pub fn new(visit: Visit<'a>) -> Self {
        Self { visit, defined: Defined::default() }
    }

    pub fn definition(&mut self, definition: &mut Definition) -> Result<()> {
        match &mut definition.kind {
            Kind::Table => {}
            Kind::View(query) | Kind::MaterializedView { query, .. } => self.query(query)?,
            Kind::Function(function) => {
                let mut source = TableSource::Function(function.clone());
                self.source(&mut source)?;
                if let TableSource::Function(visited) = source {
                    *function = visited;
                }
            }
            Kind::Dictionary(dictionary) => {
                for ast::Attribute { default, expression, .. } in &mut dictionary.attributes {
                    default.iter_mut().chain(expression).try_for_each(|expr| self.expression(expr))?;
                }
            }
        }
        self.defined.aliases = definition.fields.iter().map(|field| field.name.clone()).collect();
        definition.expressions_mut().into_iter().try_for_each(|expr| self.expression(expr))
    }

    pub fn query(&mut self, query: &mut Query) -> Result<()> {
        let queries = self.defined.queries.len();
        let aliases = self.defined.aliases.len();
        self.operands(query)?;
        self.defined.queries.truncate(queries);
        self.defined.aliases.truncate(aliases);
        Ok(())
    }

    /// What the first SELECT defines stays in view for the others.
    fn operands(&mut self, query: &mut Query) -> Result<()> {
        match query {
            Query::Select(select) => self.select(select),
            Query::SetOperation(operation) => {
                operation.operands.iter_mut().try_for_each(|operand| self.operands(operand))
            }
        }
    }

    fn select(&mut self, select: &mut ast::Select) -> Result<()> {
        let aliased = expressions(select).into_iter().flat_map(|expr| (*expr).descendants());
        self.defined.aliases.extend(aliased.filter_map(|part| Some(part.alias.as_ref()?.text.clone())));
        let name_of =
            |item: &WithItem| if let WithItem::Query { name, .. } = item { Some(name.text.clone()) } else { None };
        self.defined.queries.extend(select.with.iter().filter_map(name_of));
        for item in &mut select.with {
            match item {
                WithItem::Expr(_) => {}
                WithItem::Query { query, .. } if select.recursive => self.query(query)?,
                // Within its own query, the name still means what it means outside.
                WithItem::Query { name, query, .. } => {
                    let own = self.defined.queries.iter().rposition(|known| *known == name.text).unwrap_or_default();
                    self.defined.queries.remove(own);
                    self.query(query)?;
                    self.defined.queries.push(name.text.clone());
                }
            }
        }
        if let Some(from) = &mut select.from {
            self.source(&mut from.first.source)?;
            for step in &mut from.steps {
                if let FromStep::Join(join) = step {
                    self.source(&mut join.table.source)?;
                }
            }
        }
        expressions(select).into_iter().try_for_each(|expr| self.expression(expr))
    }

    fn source(&mut self, source: &mut TableSource) -> Result<()> {
        match ((self.visit)(Node::Source(source), &self.defined)?, source) {
            (Next::Descend, TableSource::Function(function)) => {
                function.arguments.iter_mut().try_for_each(|expr| self.expression(expr))
            }
            (Next::Descend, TableSource::Subquery(query)) => self.query(query),
            (Next::Descend, TableSource::Reshaped(reshape)) => {
                self.source(&mut reshape.table.source)?;
                reshape.kind.expressions_mut().into_iter().try_for_each(|expr| self.expression(expr))
            }
            _ => Ok(()),
        }
    }

    pub fn expression(&mut self, expr: &mut ast::Expr) -> Result<()> {
        match ((self.visit)(Node::Expr(expr), &self.defined)?, &mut expr.kind) {
            (Next::Skip, _) => Ok(()),
            (_, ExprKind::Subquery(query)) => self.query(query),
            (_, ExprKind::Lambda(lambda)) => {
                let outer = self.defined.aliases.len();
                self.defined.aliases.extend(lambda.parameters.iter().map(|name| name.text.clone()));
                self.expression(&mut lambda.body)?;
                self.defined.aliases.truncate(outer);
                Ok(())
            }
            _ => expr.children_mut().into_iter().try_for_each(|child| self.expression(child)),
        }
    }
}

/// The outermost expressions of all clauses.
fn expressions(select: &mut ast::Select) -> Vec<&mut ast::Expr> {
    let mut all = Vec::from_iter(&mut select.columns);
    all.extend(
        select.with.iter_mut().filter_map(|item| if let WithItem::Expr(expr) = item { Some(expr) } else { None }),
    );
    for step in select.from.iter_mut().flat_map(|from| &mut from.steps) {
        match step {
            FromStep::ArrayJoin(join) => all.extend(&mut join.arrays),
            FromStep::Join(join) => match &mut join.constraint {
                JoinConstraint::On(condition) => all.push(condition),
                JoinConstraint::Using(columns) => all.extend(columns),
                JoinConstraint::None | JoinConstraint::Natural => {}
            },
        }
    }
    match select.group_by.as_mut().map(|group_by| &mut group_by.keys) {
        Some(GroupKeys::List(keys)) => all.extend(keys),
        Some(GroupKeys::Sets(sets)) => all.extend(sets.iter_mut().flatten()),
        Some(GroupKeys::All) | None => {}
    }
    for (_, window) in &mut select.windows {
        all.extend(window.partition_by.iter_mut().chain(window.order_by.iter_mut().map(|key| &mut key.expr)));
    }
    if let Some(ast::OrderBy { keys, interpolate, .. }) = &mut select.order_by {
        for ast::OrderKey { expr, fill, .. } in keys {
            all.push(expr);
            if let Some(ast::Fill { from, to, step, staleness }) = fill.as_deref_mut() {
                all.extend([from, to, step, staleness].into_iter().flatten());
            }
        }
        all.extend(interpolate.iter_mut().flatten().filter_map(|column| column.value.as_mut()));
    }
    if let Some(ast::LimitBy { limit, offset, keys }) = &mut select.limit_by {
        all.extend(keys.iter_mut().chain([limit]).chain(offset));
    }
    let ast::Select { prewhere, filter, having, qualify, limit, offset, .. } = select;
    all.extend([prewhere, filter, having, qualify, limit, offset].into_iter().flatten());
    all
}
