//! What the query of a view refers to.

use syntax::ast::{self, ExprKind, FromStep, GroupKeys, JoinConstraint, Query, TableSource, WithItem};

/// A walk over a query that gives each of its tables a database, so that a view means the same after USE.
pub struct References<'a> {
    database: &'a str,
    /// The names that enclosing WITH clauses define.
    named_queries: Vec<String>,
    pub has_parameters: bool,
}

impl<'a> References<'a> {
    pub fn qualify(query: &mut Query, database: &'a str) -> Self {
        let mut references = Self { database, named_queries: Vec::new(), has_parameters: false };
        references.subquery(query);
        references
    }

    fn subquery(&mut self, query: &mut Query) {
        let outer = self.named_queries.len();
        self.query(query);
        self.named_queries.truncate(outer);
    }

    fn query(&mut self, query: &mut Query) {
        match query {
            Query::Select(select) => self.select(select),
            Query::SetOperation(operation) => operation.operands.iter_mut().for_each(|operand| self.query(operand)),
        }
    }

    fn select(&mut self, select: &mut ast::Select) {
        let named =
            |item: &WithItem| if let WithItem::Query { name, .. } = item { Some(name.text.clone()) } else { None };
        self.named_queries.extend(select.with.iter().filter_map(named));
        let mut expressions = Vec::from_iter(&mut select.columns);
        for item in &mut select.with {
            match item {
                WithItem::Expr(expr) => expressions.push(expr),
                WithItem::Query { query, .. } if select.recursive => self.subquery(query),
                WithItem::Query { name, query, .. } => {
                    let own = self.named_queries.iter().rposition(|known| *known == name.text).unwrap_or_default();
                    self.named_queries.remove(own);
                    self.subquery(query);
                    self.named_queries.push(name.text.clone());
                }
            }
        }
        if let Some(from) = &mut select.from {
            self.source(&mut from.first.source);
            for step in &mut from.steps {
                match step {
                    FromStep::ArrayJoin(join) => expressions.extend(&mut join.arrays),
                    FromStep::Join(join) => {
                        self.source(&mut join.table.source);
                        if let JoinConstraint::On(condition) = &mut join.constraint {
                            expressions.push(condition);
                        }
                    }
                }
            }
        }
        match select.group_by.as_mut().map(|group_by| &mut group_by.keys) {
            Some(GroupKeys::List(keys)) => expressions.extend(keys),
            Some(GroupKeys::Sets(sets)) => expressions.extend(sets.iter_mut().flatten()),
            _ => {}
        }
        expressions.extend(select.order_by.iter_mut().flat_map(|order| &mut order.keys).map(|key| &mut key.expr));
        expressions
            .extend(select.limit_by.iter_mut().flat_map(|limit| limit.keys.iter_mut().chain([&mut limit.limit])));
        let ast::Select { prewhere, filter, having, qualify, limit, offset, .. } = select;
        expressions.extend([prewhere, filter, having, qualify, limit, offset].into_iter().flatten());
        expressions.into_iter().for_each(|expr| self.expression(expr));
    }

    fn source(&mut self, source: &mut TableSource) {
        match source {
            TableSource::Table(name) if !self.named_queries.contains(&name.table.text) => {
                name.database.get_or_insert_with(|| ast::Name::new(self.database));
            }
            TableSource::Function(function) => function.arguments.iter_mut().for_each(|expr| self.expression(expr)),
            TableSource::Subquery(query) => self.subquery(query),
            _ => {}
        }
    }

    fn expression(&mut self, expr: &mut ast::Expr) {
        match &mut expr.kind {
            ExprKind::Subquery(query) => self.subquery(query),
            ExprKind::Parameter(_) => self.has_parameters = true,
            _ => expr.children_mut().into_iter().for_each(|child| self.expression(child)),
        }
    }
}

/// The leftmost table of a query that has been qualified. Its new rows are what a materialized view is given.
pub fn source_of(query: &Query) -> Option<&ast::TableName> {
    let (mut select, mut named) = (query.first_select(), Vec::new());
    loop {
        named.extend(&select.with);
        select = match &select.from.as_ref()?.first.source {
            TableSource::Table(name) if name.database.is_some() => return Some(name),
            TableSource::Table(table) => {
                let defines = |item: &&WithItem| matches!(item, WithItem::Query { name, .. } if *name == table.table);
                let WithItem::Query { query, .. } = named.remove(named.iter().rposition(defines)?) else { return None };
                query.first_select()
            }
            TableSource::Subquery(query) => query.first_select(),
            _ => return None,
        }
    }
}
