//! `EXPLAIN AST`: a tree with a node on each line, under ClickHouse's names for them.

use crate::ast::{
    Expr, ExprKind, FromStep, GroupKeys, InsertSource, JoinConstraint, Literal, Query, Select, Statement, TableOrigin,
    TableSource, WithItem,
};

struct Node(String, Vec<Node>);

pub fn outline(statement: &Statement) -> Vec<String> {
    let mut lines = Vec::new();
    let mut pending = vec![(statement_node(statement), 0)];
    while let Some((Node(label, children), depth)) = pending.pop() {
        let count = if children.is_empty() { String::new() } else { format!(" (children {})", children.len()) };
        lines.push(format!("{:depth$}{label}{count}", ""));
        pending.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
    }
    lines
}

fn node(label: impl Into<String>, children: impl IntoIterator<Item = Node>) -> Node {
    Node(label.into(), children.into_iter().collect())
}

fn list<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Node {
    node("ExpressionList", expressions.into_iter().map(expression))
}

/// Only queries are taken apart. Any other statement is one node, above the query that it holds.
fn statement_node(statement: &Statement) -> Node {
    let inner = match statement {
        Statement::Query(whole) => return query(whole),
        Statement::Explain(explain) => return node("Explain", [statement_node(&explain.statement)]),
        Statement::Insert(insert) if let InsertSource::Query { query, .. } = &insert.source => Some(query),
        Statement::CreateTable(table) if let Some(TableOrigin::Query { query, .. }) = &table.origin => Some(query),
        Statement::CreateView(view) => Some(&view.query),
        _ => None,
    };
    node(format!("Statement {statement}"), inner.map(query))
}

fn query(query: &Query) -> Node {
    let operands = match query {
        Query::Select(only) => vec![select(only)],
        Query::SetOperation(operation) => operation.operands.iter().map(self::query).collect(),
    };
    node("SelectWithUnionQuery", [node("ExpressionList", operands)])
}

fn select(select: &Select) -> Node {
    let with = select.with.iter().map(|item| match item {
        WithItem::Expr(expr) => expression(expr),
        WithItem::Query { query: inner, .. } => node("WithElement", [node("Subquery", [query(inner)])]),
    });
    let mut children = Vec::from_iter((!select.with.is_empty()).then(|| node("ExpressionList", with)));
    children.push(list(&select.columns));
    children.extend(select.from.as_ref().map(|from| {
        let steps = from.steps.iter().map(|step| match step {
            FromStep::ArrayJoin(array_join) => vec![node("ArrayJoin", [list(&array_join.arrays)])],
            FromStep::Join(join) => {
                let constraint = match &join.constraint {
                    JoinConstraint::On(condition) => Some(expression(condition)),
                    JoinConstraint::Using(columns) => Some(list(columns)),
                    JoinConstraint::None | JoinConstraint::Natural => None,
                };
                vec![table(&join.table.source), node("TableJoin", constraint)]
            }
        });
        let elements = [vec![table(&from.first.source)]].into_iter().chain(steps);
        node("TablesInSelectQuery", elements.map(|parts| node("TablesInSelectQueryElement", parts)))
    }));
    children.extend(select.prewhere.iter().chain(&select.filter).map(expression));
    children.extend(select.group_by.as_ref().map(|group_by| match &group_by.keys {
        GroupKeys::All => list([]),
        GroupKeys::List(keys) => list(keys),
        GroupKeys::Sets(sets) => node("ExpressionList", sets.iter().map(list)),
    }));
    children.extend(select.having.iter().chain(&select.qualify).map(expression));
    children.extend(select.order_by.as_ref().map(|order_by| {
        node("ExpressionList", order_by.keys.iter().map(|key| node("OrderByElement", [expression(&key.expr)])))
    }));
    if let Some(limit_by) = &select.limit_by {
        children.extend(limit_by.offset.iter().chain([&limit_by.limit]).map(expression).chain([list(&limit_by.keys)]));
    }
    children.extend(select.offset.iter().chain(&select.limit).map(expression));
    node("SelectQuery", children)
}

fn table(source: &TableSource) -> Node {
    let inner = match source {
        TableSource::Table(name) => {
            let parts = name.database.iter().chain([&name.table]).map(|part| part.text.as_str());
            node(format!("TableIdentifier {}", Vec::from_iter(parts).join(".")), [])
        }
        TableSource::File(path) => node(format!("TableIdentifier {}", path.text), []),
        TableSource::Function(call) => node(format!("Function {}", call.name.table.text), [list(&call.arguments)]),
        TableSource::Subquery(inner) => node("Subquery", [query(inner)]),
        TableSource::Explain(explain) => node("Explain", [statement_node(&explain.statement)]),
        TableSource::Describe(statement) => statement_node(statement),
        TableSource::Reshaped(reshape) => node("Reshape", [table(&reshape.table.source)]),
    };
    node("TableExpression", [inner])
}

fn expression(expr: &Expr) -> Node {
    let text = || Expr { alias: None, ..expr.clone() }.to_string();
    let Node(label, children) = match &expr.kind {
        ExprKind::Literal(Literal::Integer(number @ 0..)) => node(format!("Literal UInt64_{number}"), []),
        ExprKind::Literal(Literal::Integer(number)) => node(format!("Literal Int64_{number}"), []),
        ExprKind::Literal(Literal::Float(number)) => node(format!("Literal Float64_{number}"), []),
        ExprKind::Literal(_) => node(format!("Literal {}", text()), []),
        ExprKind::Identifier(_) => node(format!("Identifier {}", text()), []),
        ExprKind::Parameter(_) => node(format!("QueryParameter {}", text()), []),
        ExprKind::Asterisk(_) => node("Asterisk", expr.children().into_iter().map(expression)),
        ExprKind::Subquery(inner) => node("Subquery", [query(inner)]),
        ExprKind::Call(call) => {
            let parameters = (!call.parameters.is_empty()).then(|| list(&call.parameters));
            let window = expr.children().split_off(call.parameters.len() + call.arguments.len());
            let window = call.over.as_ref().map(|_| node("WindowDefinition", window.into_iter().map(expression)));
            node(
                format!("Function {}", call.name.text),
                [list(&call.arguments)].into_iter().chain(parameters).chain(window),
            )
        }
        ExprKind::Lambda(lambda) => {
            let parameters = lambda.parameters.iter().map(|name| node(format!("Identifier {}", name.text), []));
            let parameters = node("Function tuple", [node("ExpressionList", parameters)]);
            node("Function lambda", [node("ExpressionList", [parameters, expression(&lambda.body)])])
        }
    };
    let alias = expr.alias.as_ref().map(|alias| format!(" (alias {})", alias.text));
    Node(label + &alias.unwrap_or_default(), children)
}
