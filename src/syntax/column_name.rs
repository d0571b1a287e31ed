//! The name that ClickHouse gives the column of an expression.

use crate::ast::{Call, Expr, ExprKind, Literal, OrderKey, Over, Window, dotted};
use crate::quote::quote_string;

impl Expr {
    /// The alias, or else a name such as `plus(a, 1)`, in which each aliased part appears as its alias.
    pub fn column_name(&self) -> String {
        self.column_name_with(&mut |_| None)
    }

    /// Like [`column_name`](Self::column_name), but `known` is asked first about each part that has no alias.
    ///
    /// Some names take more than syntax: `t.a` is called `a` unless that is ambiguous, and subqueries are
    /// numbered across the whole statement.
    pub fn column_name_with(&self, known: &mut dyn FnMut(&Expr) -> Option<String>) -> String {
        let mut namer = Namer { name: String::new(), subqueries: 0, known };
        namer.expr(self);
        namer.name
    }
}

struct Namer<'a> {
    name: String,
    subqueries: usize,
    known: &'a mut dyn FnMut(&Expr) -> Option<String>,
}

impl Namer<'_> {
    fn push(&mut self, text: &str) {
        self.name.push_str(text);
    }

    fn list<T>(&mut self, opening: &str, items: &[T], closing: &str, item: impl Fn(&mut Self, &T)) {
        self.push(opening);
        for (index, next) in items.iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" });
            item(self, next);
        }
        self.push(closing);
    }

    fn expr(&mut self, expr: &Expr) {
        if let Some(name) = expr.alias.as_ref().map(|alias| alias.text.clone()).or_else(|| (self.known)(expr)) {
            return self.push(&name);
        }
        match &expr.kind {
            ExprKind::Identifier(parts) => self.push(&dotted(parts)),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Lambda(lambda) => {
                self.list("lambda(tuple(", &lambda.parameters, "), ", |namer, name| namer.push(&name.text));
                self.expr(&lambda.body);
                self.push(")");
            }
            ExprKind::Subquery(_) => {
                self.subqueries += 1;
                self.push(&format!("_subquery_{}", self.subqueries));
            }
            ExprKind::Literal(_) | ExprKind::Asterisk(_) | ExprKind::Parameter(_) => self.push(&expr.to_string()),
        }
    }

    fn call(&mut self, call: &Call) {
        let name = call.name.text.as_str();
        if let "array" | "tuple" = name {
            let (opening, closing) = if name == "array" { ("[", "]") } else { ("(", ")") };
            let is_constant =
                call.arguments.iter().all(|element| element.as_literal().is_some() && element.alias.is_none());
            return self.list(opening, &call.arguments, closing, |namer, element| match element.as_literal() {
                Some(Literal::Bool(value)) if is_constant => namer.push(if *value { "1" } else { "0" }),
                _ => namer.expr(element),
            });
        }
        self.push(name);
        if !call.parameters.is_empty() {
            self.list("(", &call.parameters, ")", Self::expr);
        }
        let counts_rows = name.eq_ignore_ascii_case("count") && call.arguments == [Expr::asterisk(call.name.span)];
        self.list("(", if counts_rows { &[] } else { &call.arguments }, ")", Self::expr);
        match &call.over {
            Some(Over::Named(window)) => self.name.extend([" OVER ", &window.text]),
            Some(Over::Window(window)) => self.window(window),
            None => {}
        }
    }

    fn window(&mut self, window: &Window) {
        self.push(" OVER (");
        let start = self.name.len();
        let space = |namer: &mut Self| namer.push(if namer.name.len() > start { " " } else { "" });
        self.name.extend(window.parent.iter().map(|parent| parent.text.as_str()));
        if !window.partition_by.is_empty() {
            space(self);
            self.list("PARTITION BY ", &window.partition_by, "", Self::expr);
        }
        if !window.order_by.is_empty() {
            space(self);
            self.list("ORDER BY ", &window.order_by, "", Self::order_key);
        }
        if let Some(frame) = &window.frame {
            space(self);
            self.push(frame.unit.keyword());
            for (before, bound) in [(" BETWEEN ", &frame.start), (" AND ", &frame.end)] {
                self.push(before);
                if let Some(offset) = bound.offset() {
                    self.expr(offset);
                    self.push(" ");
                }
                self.push(bound.keywords());
            }
        }
        self.push(")");
    }

    fn order_key(&mut self, key: &OrderKey) {
        self.expr(&key.expr);
        self.push(if key.descending { " DESC" } else { " ASC" });
        self.name.extend(key.nulls_first.map(|first| if first { " NULLS FIRST" } else { " NULLS LAST" }));
        self.name.extend(key.collation.iter().map(|collation| format!(" COLLATE {}", quote_string(collation))));
    }
}
